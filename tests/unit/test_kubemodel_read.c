/* Reading Kubernetes' values, nodes and pods. */
#include "kubemodel.h"

#include "kubemodel/amounts.h"
#include "kubemodel/needs.h"
#include "kubemodel/scalar.h"

TEST(quantities_are_exact_and_round_up)
{
    const struct {
        const char *text;
        int64_t scale;
        int64_t expected;
    } cases[] = {
        {"0", 1, 0},
        {"500m", MILLI, 500},
        {"500m", 1, 1},
        {"0.1", MILLI, 100},
        {".5", MILLI, 500},
        {"+2.", MILLI, 2000},
        {"1n", MILLI, 1},
        {"1500u", MILLI, 2},
        {"1k", 1, 1000},
        {"1Ki", 1, 1024},
        {"1.5Gi", 1, 1610612736},
        {"0.1Gi", 1, 107374183},
        {"129M", 1, 129000000},
        {"12e6", 1, 12000000},
        {"12E+2", 1, 1200},
        {"15e-1", 1, 2},
        {"1P", 1, 1000000000000000},
        {"0.000001E", 1, 1000000000000},
        {"1.00000000000000000000000001", 1, 2},
        {"1E", 1, UNLIMITED},
        {"8Ei", MILLI, UNLIMITED},
        {"99999999999999999999999999", 1, UNLIMITED},
        {"1e999999999999", 1, UNLIMITED},
        {"0e999999999999", 1, 0},
        {"1e-999999999999", 1, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t amount = -1;
        assert_true(kube_quantity_parse(cases[i].text, cases[i].scale, &amount));
        assert_int_equal(amount, cases[i].expected);
    }
}

TEST(other_text_is_no_quantity)
{
    g_autofree char *endless = g_strnfill(500, '9');
    const char *cases[] = {NULL, "",   ".",   "-1", "1.2.3", "1K",    "1ki", "1Gb",
                           "1 ", " 1", "1 G", "1e", "Gi",    "1e1.5", "1mi", endless};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t amount;
        assert_false(kube_quantity_parse(cases[i], 1, &amount));
    }
}

TEST(times_keep_their_zone_and_fraction)
{
    assert_int_equal(kube_time_parse("2001-09-09T01:46:40Z"), 1000000000000);
    assert_int_equal(kube_time_parse("2001-09-09T03:46:40.250000+02:00"), 1000000000250);
    const char *others[] = {NULL, "", "2001-09-09", "2001-09-09T01:46:40", "2001-02-30T00:00:00Z"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_int_equal(kube_time_parse(others[i]), NEVER);
}

TEST(typed_selectors_mean_what_they_do_to_kubectl)
{
    g_autoptr(json_t) map = parse("{'pool':'gpu','a.io/rank':'10','blank':'','in':'x'}");
    Labels *labels = labels_read(map, NULL);
    const char *matching[] = {
        "",          "pool",        "pool=gpu",        " pool == gpu , !spot ",
        "zone!=a",   "blank=",      "pool in (a,gpu)", "zone notin(a)",
        "in in (x)", "a.io/rank>9", "a.io/rank<11"};
    const char *failing[] = {"zone",   "!pool",     "pool!=gpu",   "zone=", "pool notin (gpu)",
                             "pool>1", "pool,zone", "a.io/rank>10"};
    for (size_t i = 0; i < G_N_ELEMENTS(matching); i++) {
        g_autoptr(Selector) selector = selector_parse(matching[i], NULL);
        assert_true(selector_matches(selector, labels));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(failing); i++) {
        g_autoptr(Selector) selector = selector_parse(failing[i], NULL);
        assert_non_null(selector);
        assert_false(selector_matches(selector, labels));
    }
    labels_destroy(labels);
}

TEST(a_mistyped_selector_is_refused)
{
    const char *cases[] = {",",      "a,",      "=b",   "a=b=c", "a b",
                           "a in b", "a in (b", "!a=b", "a>b",   "a:b"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(selector_parse(cases[i], &error));
        assert_non_null(strstr(error->message, cases[i]));
    }
}

static void assert_gpus(const char *labels, const char *allocatable, const char *expected)
{
    g_autoptr(json_t) json =
        parse("{'metadata':{'name':'n','labels':{%s}},'status':{'allocatable':{%s}}}", labels,
              allocatable);
    g_autoptr(KubeNode) node = kube_node_read(json);
    g_autoptr(GString) found = g_string_new(NULL);
    EACH_ITEM(const KubeGpus, group, node->gpus)
        g_string_append_printf(found, "%s%d %s of %d", found->len ? ", " : "",
                               (int)group->allocatable, group->model, (int)group->memory_mib);
    assert_string_equal(found->str, expected);
}

TEST(whole_gpus_are_described_by_whatever_labels_there_are)
{
    assert_gpus("'nvidia.com/gpu.product':'Tesla-T4','nvidia.com/gpu.memory':'15109',"
                "'nvidia.com/gpu.count':'1'",
                "'nvidia.com/gpu':'4'", "4 Tesla-T4 of 15109");
    assert_gpus("", "'nvidia.com/gpu':'2'", "2 NVIDIA-GPU of 0");
    assert_gpus("'nvidia.com/gpu.product':'','nvidia.com/gpu.memory':'16G'", "'nvidia.com/gpu':'2'",
                "2 NVIDIA-GPU of 0");
    assert_gpus("'nvidia.com/gpu.product':'Tesla-T4'", "'nvidia.com/gpu':'0','a.io/fpga':'1'", "");
    assert_gpus("'amd.com/gpu.product-name':'AMD_Instinct_MI300X_OAM','amd.com/gpu.vram':'192G'",
                "'amd.com/gpu':'8'", "8 AMD_Instinct_MI300X_OAM of 196608");
    assert_gpus("", "'nvidia.com/gpu':'1k','amd.com/gpu':'100'",
                "100 AMD-GPU of 0, 924 NVIDIA-GPU of 0");
}

TEST(mig_and_time_slices_are_models_of_their_own)
{
    assert_gpus("'nvidia.com/gpu.product':'A100','nvidia.com/gpu.memory':'81920',"
                "'nvidia.com/mig-1g.10gb.product':'A100-MIG-1g.10gb',"
                "'nvidia.com/mig-1g.10gb.memory':'9728'",
                "'nvidia.com/mig-3g.40gb':'2','nvidia.com/mig-1g.10gb':'7','nvidia.com/gpu':'1'",
                "1 A100 of 81920, 7 A100-MIG-1g.10gb of 9728, 2 A100-MIG-3g.40gb of 40960");
    assert_gpus("'nvidia.com/gpu.product':'T4-SHARED','nvidia.com/gpu.replicas':'4'",
                "'nvidia.com/gpu':'4'", "4 T4-SHARED of 0");
    assert_gpus("'nvidia.com/gpu.product':'T4','nvidia.com/gpu.replicas':'4'",
                "'nvidia.com/gpu':'4'", "4 T4-SHARED of 0");
    assert_gpus("'nvidia.com/gpu.product':'T4','nvidia.com/gpu.replicas':'4'",
                "'nvidia.com/gpu':'1','nvidia.com/gpu.shared':'4'", "1 T4 of 0, 4 T4-SHARED of 0");
    assert_gpus("'nvidia.com/gpu.product':'T4-SHARED'",
                "'nvidia.com/gpu':'1','nvidia.com/gpu.shared':'4'",
                "1 T4-SHARED of 0, 4 T4-SHARED-gpu.shared of 0");
    assert_gpus("'nvidia.com/mig-1g.5gb.product':'A100-MIG-1g.5gb'",
                "'nvidia.com/mig-1g.5gb.shared':'14'", "14 A100-MIG-1g.5gb-SHARED of 0");
}

TEST(a_node_shows_its_size_and_health)
{
    g_autoptr(json_t) json = parse(
        "{'metadata':{'name':'n'},'spec':{'unschedulable':true},'status':{"
        "'capacity':{'nvidia.com/gpu':'8'},'conditions':[{'type':'Ready','status':'Unknown'}],"
        "'allocatable':{'nvidia.com/gpu':'6','cpu':'7910m','memory':'2049Ki','pods':'9'}}}");
    g_autoptr(KubeNode) node = kube_node_read(json);
    assert_true(node->cordoned && !node->ready);
    assert_int_equal(node->cpu_milli, 7910);
    assert_int_equal(node->memory_mib, 2);
    assert_int_equal(node->most_pods, 9);
    assert_int_equal(g_array_index(node->gpus, KubeGpus, 0).capacity, 8);
    assert_int_equal(g_array_index(node->gpus, KubeGpus, 0).allocatable, 6);
}

static KubePod *read_pod(const char *spec, const char *status)
{
    g_autoptr(json_t) json = pod_json("p", "", spec);
    json_object_set_new(json, "status", parse("{%s}", status));
    return kube_pod_read(json);
}

static int64_t cpu_of(const char *spec, const char *status)
{
    g_autoptr(KubePod) pod = read_pod(spec, status);
    return pod->cpu_milli;
}

#define CPU(amount) "'resources':{'requests':{'cpu':'" amount "'}}"
#define SIDECAR(amount) "{'restartPolicy':'Always'," CPU(amount) "}"
#define TWO_CPUS "'containers':[{'name':'main'," CPU("2") "}]"

TEST(an_init_container_runs_beside_the_sidecars_before_it)
{
    assert_int_equal(cpu_of("'containers':[{" CPU("1") "},{" CPU("250m") "}]", ""), 1250);
    assert_int_equal(cpu_of(TWO_CPUS ",'initContainers':[{" CPU("3") "},{" CPU("1") "}]", ""),
                     3000);
    assert_int_equal(cpu_of(TWO_CPUS ",'initContainers':[" SIDECAR("1") "]", ""), 3000);
    assert_int_equal(cpu_of(TWO_CPUS ",'initContainers':[" SIDECAR("1") ",{" CPU("4") "}]", ""),
                     5000);
    assert_int_equal(cpu_of(TWO_CPUS ",'initContainers':[{" CPU("4") "}," SIDECAR("1") "]", ""),
                     4000);
}

TEST(pod_level_resources_replace_the_sum_and_overhead_is_added)
{
    assert_int_equal(cpu_of(TWO_CPUS "," CPU("5") ",'overhead':{'cpu':'100m'}", ""), 5100);
    assert_int_equal(cpu_of(TWO_CPUS ",'resources':{'limits':{'cpu':'5'}}", ""), 2000);
    assert_int_equal(cpu_of("'containers':[{}],'resources':{'limits':{'cpu':'5'}}", ""), 5000);
}

TEST(a_limit_stands_for_a_missing_request)
{
    g_autoptr(KubePod) pod =
        read_pod("'containers':[{'resources':{'requests':{'cpu':'0','memory':'1048577'},'limits':{"
                 "'cpu':'4','amd.com/gpu':'2','nvidia.com/gpu':'0','hugepages-2Mi':'4Mi'}}}]",
                 "");
    assert_null(pod->problem);
    assert_int_equal(pod->cpu_milli, 0);
    assert_int_equal(pod->memory_mib, 2);
    assert_string_equal(pod->gpu_resource, "amd.com/gpu");
    assert_int_equal(pod->gpus, 2);
    assert_int_equal(amounts_get(pod->needs->others, "hugepages-2Mi"), 4 << 20);
}

TEST(a_resized_container_counts_for_the_larger_size_unless_that_was_refused)
{
    assert_int_equal(cpu_of(TWO_CPUS, "'containerStatuses':[{'name':'main'," CPU("3") "}]"), 3000);
    assert_int_equal(cpu_of(TWO_CPUS, "'containerStatuses':[{'name':'main'," CPU("1") "}]"), 2000);
    assert_int_equal(
        cpu_of(TWO_CPUS, "'containerStatuses':[{'name':'main','allocatedResources':{'cpu':'4'}}]"),
        4000);
    assert_int_equal(cpu_of(TWO_CPUS,
                            "'conditions':[{'type':'PodResizePending','reason':'Infeasible'}],"
                            "'containerStatuses':[{'name':'main'," CPU("1") "}]"),
                     1000);
}

TEST(a_pod_shows_what_the_backend_needs)
{
    g_autoptr(json_t) json = parse(
        "{'metadata':{'namespace':'ml','name':'p','uid':'u','finalizers':['a/b'],"
        "'deletionTimestamp':'1970-01-01T00:00:09Z','labels':{'gpuaas.io/class':'x',"
        "'gpuaas.io/team':'t'},'annotations':{'gpuaas.io/class':'y','bulky':'z'},"
        "'ownerReferences':[{'kind':'A'},{'kind':'Job','controller':true}]},"
        "'spec':{'schedulingGates':[{'name':'g'}],'priority':-5,'preemptionPolicy':'Never',"
        "'activeDeadlineSeconds':7},'status':{'phase':'Failed','reason':'R','containerStatuses':"
        "[{'state':{'terminated':{'exitCode':0}}},{'state':{'terminated':{'exitCode':3}}}],"
        "'conditions':[{'type':'DisruptionTarget','status':'True','message':'m'}]}}");
    g_autoptr(KubePod) pod = kube_pod_read(json);
    assert_string_equal(labels_get(pod->annotations, "gpuaas.io/class"), "y");
    assert_string_equal(labels_get(pod->labels, "gpuaas.io/team"), "t");
    assert_null(labels_get(pod->annotations, "bulky"));
    assert_string_equal(pod->owner.kind, "Job");
    assert_true(kube_pod_has_finalizer(pod, "a/b") && !kube_pod_has_finalizer(pod, "a"));
    assert_int_equal(pod->deleted_at, 9000);
    assert_int_equal(pod->created_at, NEVER);
    assert_string_equal(pod->gate, "g");
    assert_true(pod->priority == -5 && pod->never_preempts);
    assert_true(kube_pod_has_ended(pod));
    assert_int_equal(pod->exit_code, 3);
}

TEST(a_constraint_that_we_cannot_evaluate_is_named)
{
    const char *cases[][2] = {
        {"'schedulingGroup':{'podGroupName':'g'}", "spec.schedulingGroup;"},
        {"'volumes':[{'emptyDir':{}},{'iscsi':{}}]", "spec.volumes[1].iscsi;"},
        {ASKS("'nvidia.com/gpu':'1','amd.com/gpu':'1'"), "both amd.com/gpu and nvidia.com/gpu"},
        {ASKS("'cpu':'lots'"), "amount of cpu"},
        {"'nodeSelector':{'a':1}", "spec.nodeSelector;"},
        {"'tolerations':[{'operator':'Gt'}]", "spec.tolerations[0].operator;"},
        {"'affinity':{'rackAffinity':{}}", "spec.affinity.rackAffinity;"},
        {"'affinity':{'nodeAffinity':{" REQUIRED ":{'nodeSelectorTerms':[{},{'matchExpressions':"
         "[{'key':'a','operator':'Like'}]}]}}}",
         "nodeSelectorTerms[1].matchExpressions[0].operator;"},
        {"'affinity':{'nodeAffinity':{" REQUIRED ":{'nodeSelectorTerms':[{'matchFields':"
         "[{'key':'spec.x','operator':'In'}]}]}}}",
         "matchFields[0].key;"},
        {"'affinity':{'podAffinity':{" REQUIRED ":[{}]}}", "[0].topologyKey;"},
        {"'affinity':{'\\u001b':{}}", "spec.affinity.\\"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KubePod) pod = read_pod(cases[i][0], "");
        if (!pod->problem || !strstr(pod->problem, cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], pod->problem ? pod->problem : "no problem");
        g_autofree char *bound_spec = g_strconcat("'nodeName':'a',", cases[i][0], NULL);
        g_autoptr(KubePod) bound = read_pod(bound_spec, "");
        assert_null(bound->problem);
    }
    g_autoptr(KubePod) soft =
        read_pod("'resourceClaims':[],'affinity':{'podAffinity':{"
                 "'preferredDuringSchedulingIgnoredDuringExecution':[{'x':1}]}}",
                 "");
    assert_null(soft->problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_exact_and_round_up),
        cmocka_unit_test(other_text_is_no_quantity),
        cmocka_unit_test(times_keep_their_zone_and_fraction),
        cmocka_unit_test(typed_selectors_mean_what_they_do_to_kubectl),
        cmocka_unit_test(a_mistyped_selector_is_refused),
        cmocka_unit_test(whole_gpus_are_described_by_whatever_labels_there_are),
        cmocka_unit_test(mig_and_time_slices_are_models_of_their_own),
        cmocka_unit_test(a_node_shows_its_size_and_health),
        cmocka_unit_test(an_init_container_runs_beside_the_sidecars_before_it),
        cmocka_unit_test(pod_level_resources_replace_the_sum_and_overhead_is_added),
        cmocka_unit_test(a_limit_stands_for_a_missing_request),
        cmocka_unit_test(a_resized_container_counts_for_the_larger_size_unless_that_was_refused),
        cmocka_unit_test(a_pod_shows_what_the_backend_needs),
        cmocka_unit_test(a_constraint_that_we_cannot_evaluate_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
