/* Slices, claims and the choice of devices, including orders of events that a cluster rarely shows.
 */
#include "kubemodel.h"

#include "kubemodel/device_claim.h"
#include "kubemodel/protobuf.h"

#define NO_PLUGIN "'cpu':'64','pods':'110'"
#define OPTION(more) "'deviceClassName':'any'" more
#define WHERE(test) ",'selectors':[{'cel':{'expression':'device.attributes.x." test "'}}]"
#define REQUEST(name, more) "{'name':'" name "','exactly':{" OPTION(more) "}}"
#define WANTS(requests) "'requests':[" requests "]"
#define ONE WANTS(REQUEST("r", ""))
#define HOLDS(device, consumers) \
    "'allocation':{'devices':{'results':[{'driver':'gpu.nvidia.com','pool':'a','device':'" device \
    "'}]}},'reservedFor':[" consumers "]"
#define POD(uid) "{'resource':'pods','uid':'" uid "'}"

/* Devices g0, g1, ... with the attributes x/n, which counts, and x/half. `more` is in the first. */
static void put_slice(Mirror *mirror, const char *node, int count, const char *product,
                      const char *more)
{
    json_t *devices = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(
            devices, parse("{'name':'g%d','attributes':{'x/n':{'int':%d},'x/half':{'int':%d},"
                           "'productName':{'string':'%s'}}%s}",
                           i, i, 2 * i / count, product, i ? "" : more));
    json_t *slice = parse("{'metadata':{'name':'%s'},'spec':{'driver':'gpu.nvidia.com','nodeName':"
                          "'%s','pool':{'name':'%s'}}}",
                          node, node, node);
    json_object_set_new(json_object_get(slice, "spec"), "devices", devices);
    put(mirror, KUBE_SLICE, slice);
}

static Mirror *with_devices(int count)
{
    Mirror *mirror = mirror_create(NULL);
    put_slice(mirror, "a", count, "Tesla T4", "");
    put_node(mirror, "a", "", "", NO_PLUGIN);
    put(mirror, KUBE_DEVICE_CLASS, parse("{'metadata':{'name':'any'},'spec':{}}"));
    return mirror;
}

static void put_claim(Mirror *mirror, const char *name, const char *devices, const char *status)
{
    put(mirror, KUBE_DEVICE_CLAIM,
        parse("{'metadata':{'namespace':'ml','name':'%s','uid':'%s','resourceVersion':'7',"
              "'finalizers':['" CLAIM_FINALIZER "']},'spec':{'devices':{%s}},'status':{%s}}",
              name, name, devices, status));
}

/* A pod that uses the claim of its name. `spec` starts with a comma. */
static const KubePod *put_user(Mirror *mirror, const char *name, const char *spec)
{
    g_autofree char *whole =
        g_strdup_printf("'resourceClaims':[{'name':'c','resourceClaimName':'%s'}]%s", name, spec);
    put_pod(mirror, name, "", whole);
    return mirror_pod(mirror, name);
}

static const KubePod *claimant(Mirror *mirror, const char *name, const char *devices)
{
    put_claim(mirror, name, devices, "");
    return put_user(mirror, name, "");
}

static const KubePod *revised(Mirror *mirror, const char *name)
{
    g_ptr_array_unref(mirror_take_revised_pods(mirror));
    return mirror_pod(mirror, name);
}

/* The devices that it would write; else "ready", "waits" or "lost". */
static void assert_step(Mirror *mirror, const char *name, const char *expected)
{
    g_auto(DeviceStep) step = mirror_device_step(mirror, mirror_pod(mirror, name));
    g_autoptr(GString) text = g_string_new(NULL);
    size_t i;
    const json_t *result;
    json_array_foreach(field_at(step.patch, "status.allocation.devices.results"), i, result)
        g_string_append_printf(text, "%s%s", i ? " " : "", field_text(result, "device"));
    if (!step.patch)
        g_string_assign(text, step.is_ready ? "ready" : step.lost ? "lost" : "waits");
    assert_string_equal(text->str, expected);
}

static void assert_gpus(const Mirror *mirror, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_ITEM(const KubeGpus, group, mirror_node(mirror, 0)->gpus)
        g_string_append_printf(text, "%d/%d %s%s;", (int)group->allocatable, (int)group->capacity,
                               group->model, group->kind ? " by claim" : "");
    assert_string_equal(text->str, expected);
}

TEST(a_nodes_gpus_are_counted_once_however_they_are_offered)
{
    g_autoptr(Mirror) mirror = with_devices(4);
    assert_gpus(mirror, "4/4 Tesla-T4 by claim;");
    put_slice(mirror, "a", 4, "A|B\\n", ",'taints':[{'effect':'NoSchedule'}]");
    assert_gpus(mirror, "3/4 A-B- by claim;");
    put_slice(mirror, "a", 4, "T4", ",'consumesCounters':[{}]");
    assert_gpus(mirror, "3/3 T4 by claim;");
    put_node(mirror, "a", "", "", NO_PLUGIN ",'nvidia.com/gpu':'3'");
    assert_gpus(mirror, "3/3 NVIDIA-GPU by claim;");
    put_node(mirror, "a", "", "", NO_PLUGIN ",'amd.com/gpu':'3'");
    assert_gpus(mirror, "3/3 AMD-GPU;3/3 T4 by claim;");
    put_node(mirror, "a", "", "", NO_PLUGIN ",'nvidia.com/gpu':'12'");
    assert_gpus(mirror, "12/12 NVIDIA-GPU;");
    assert_non_null(strstr(claimant(mirror, "p", WANTS(REQUEST("r", WHERE("n > 0"))))->problem,
                           "a device plugin that offers the same GPUs"));
    mirror_remove(mirror, KUBE_SLICE, "a");
    assert_string_equal(revised(mirror, "p")->problem_code, NO_SUCH_DEVICE);
}

TEST(fields_that_we_dont_know_are_named)
{
    const char *cases[][2] = {
        {WANTS(REQUEST("r", ",'tolerations':[{}]")), "requests[0].exactly.tolerations"},
        {WANTS(REQUEST("r", ",'capacity':{}")), "exactly.capacity"},
        {WANTS(REQUEST("r", ",'allocationMode':'Some'")), "exactly.allocationMode"},
        {WANTS(REQUEST("r", ",'count':33")), "1 to 32 devices"},
        {WANTS(REQUEST("r", ",'selectors':[{'sql':1}]")), "selectors[0].sql"},
        {WANTS("{'name':'r','firstAvailable':[{" OPTION("") "},{" OPTION(",'x':1") "}]}"),
         "firstAvailable[1].x"},
        {WANTS("{}"), "no deviceClassName"},
        {ONE ",'constraints':[{'distinctAttribute':'x/n'}]", "constraints[0].distinctAttribute"},
        {ONE ",'\\u001b':1", "spec.devices.\\"},
    };
    g_autoptr(Mirror) mirror = with_devices(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *problem = claimant(mirror, "p", cases[i][0])->problem;
        if (!problem || !strstr(problem, cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], problem ? problem : "no problem");
    }
    assert_null(claimant(mirror, "p", WANTS(REQUEST("r", ",'adminAccess':false")))->problem);
}

TEST(pods_that_start_together_leave_each_other_what_they_need)
{
    g_autoptr(Mirror) mirror = with_devices(6);
    claimant(mirror, "any", ONE);
    claimant(mirror, "first", WANTS(REQUEST("r", WHERE("n == 0"))));
    claimant(mirror, "near",
             WANTS(REQUEST("r", ",'count':2") "," REQUEST(
                 "s", "")) ",'constraints':[{'matchAttribute':'x/half'}]");
    const char *names[] = {"any", "near", "first"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        mirror_assume(mirror, names[i], 0);
    assert_step(mirror, "any", "g1");
    assert_step(mirror, "first", "g0");
    assert_step(mirror, "near", "g3 g4 g5");
    int32_t two =
        mirror_take_constraint(mirror, claimant(mirror, "two", WANTS(REQUEST("r", ",'count':2"))));
    assert_explained(mirror, two, "1 node has too few free devices that suit its claims");
    mirror_assume(mirror, "any", NO_ID);
    assert_int_equal(mirror_explain(mirror, two, false).allowed, 1);
}

TEST(the_engine_is_refused_more_replicas_than_there_are_suitable_devices)
{
    g_autoptr(Mirror) mirror = with_devices(8);
    int32_t low =
        mirror_take_constraint(mirror, claimant(mirror, "p", WANTS(REQUEST("r", WHERE("n < 3")))));
    assert_string_equal(gang_placed(mirror, low, 3, 1).text, "aaa");
    assert_string_equal(gang_placed(mirror, low, 4, 1).text, "");
    assert_int_equal(low, mirror_take_constraint(
                              mirror, claimant(mirror, "q", WANTS(REQUEST("r", WHERE("n < 3"))))));
}

TEST(a_search_with_no_answer_ends)
{
    g_autoptr(Mirror) mirror = with_devices(128);
    g_autoptr(GString) wanted = g_string_new("'requests':[");
    for (int i = 0; i < 31; i++)
        g_string_append(wanted, "{'name':'r','firstAvailable':[{" OPTION(
                                    WHERE("n < 30")) "},{" OPTION(WHERE("n < 29")) "}]},");
    g_string_append(wanted, REQUEST("s", "") "]");
    assert_string_equal(claimant(mirror, "p", wanted->str)->problem_code, NO_SUCH_DEVICE);
}

TEST(a_device_is_written_only_once_its_last_claim_has_let_go)
{
    g_autoptr(Mirror) mirror = with_devices(1);
    put_user(mirror, "old", ",'nodeName':'a'");
    assert_int_equal(mirror_pod(mirror, "old")->gpus, 0);
    put_claim(mirror, "old", ONE, HOLDS("g0", POD("old")));
    assert_int_equal(revised(mirror, "old")->gpus, 1);
    int32_t key = mirror_take_constraint(mirror, claimant(mirror, "new", ONE));
    assert_allowed(mirror, key, "");
    mirror_remove(mirror, KUBE_POD, "old");
    assert_allowed(mirror, key, "a");
    mirror_assume(mirror, "new", 0);
    assert_step(mirror, "new", "waits");
    put_claim(mirror, "old", ONE, "");
    assert_step(mirror, "new", "g0");
    put_claim(mirror, "new", ONE, HOLDS("g0", POD("new")));
    assert_step(mirror, "new", "ready");

    /* The pod of this claim was not gone after all, but had yet to be shown. */
    put_claim(mirror, "late", ONE, HOLDS("g0", POD("late")));
    assert_step(mirror, "new", "waits");
    put_user(mirror, "late", "");
    assert_step(mirror, "new", "lost");
}

TEST(a_bound_pod_is_charged_until_it_is_seen_to_end)
{
    g_autoptr(Mirror) mirror = with_devices(1);
    put_claim(mirror, "p", ONE, HOLDS("g0", POD("p")));
    put_user(mirror, "p", ",'nodeName':'a'");
    mirror_remove(mirror, KUBE_SLICE, "a");
    assert_int_equal(revised(mirror, "p")->gpus, 1);
    mirror_remove(mirror, KUBE_DEVICE_CLAIM, "ml/p");
    assert_string_equal(put_user(mirror, "p", ",'nodeName':'a'")->gpu_resource,
                        "gpu.nvidia.com/Tesla-T4/0Mi");
    put_node(mirror, "a", "", "", NULL);
    assert_explained(mirror, waiting(mirror, "q", "", ONE_GPU),
                     "1 node has GPUs in use through ResourceClaims");
}

TEST(a_heartbeat_revises_no_pod)
{
    g_autoptr(Mirror) mirror = with_devices(1);
    claimant(mirror, "p", ONE);
    for (guint beat = 0; beat < 2; beat++) {
        put_node(mirror, "a", "", "'taints':[{'key':'gpu','effect':'NoSchedule'}]", NO_PLUGIN);
        g_autoptr(GPtrArray) pods = mirror_take_revised_pods(mirror);
        assert_int_equal(pods->len, !beat);
    }
}

TEST(a_claim_that_nothing_will_end_keeps_its_device)
{
    g_autoptr(Mirror) mirror = with_devices(1);
    int32_t key = mirror_take_constraint(mirror, claimant(mirror, "p", ONE));
    put_claim(mirror, "other", ONE, HOLDS("g0", ""));
    assert_allowed(mirror, key, "");
    put_claim(mirror, "other", ONE, HOLDS("g0", "{'apiGroup':'vm.io','resource':'vms','uid':'v'}"));
    assert_allowed(mirror, key, "");
    put_claim(mirror, "other", ONE,
              "'allocation':{'devices':{'results':[{'driver':'gpu.nvidia.com','pool':'a',"
              "'device':'g0','adminAccess':true}]}}");
    assert_allowed(mirror, key, "a");
}

TEST(a_release_leaves_the_claim_to_its_other_pods)
{
    g_autoptr(Mirror) mirror = with_devices(1);
    const char *cases[][2] = {
        {HOLDS("g0", POD("p")), "{'reservedFor':[],'allocation':null,'devices':null}"},
        {HOLDS("g0", POD("q") "," POD("p")), "{'reservedFor':[" POD("q") "]}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_claim(mirror, "p", ONE, cases[i][0]);
        assert_non_null(put_user(mirror, "p", "")->problem);
        g_auto(DeviceStep) step = mirror_device_release(mirror, mirror_pod(mirror, "p"));
        g_autoptr(json_t) patch =
            parse("{'metadata':{'resourceVersion':'7'},'status':%s}", cases[i][1]);
        assert_true(json_equal(step.patch, patch));
    }
}

TEST(a_finalizer_is_added_to_a_whole_envelope_only)
{
    static const char before[] = "k8s\0\x0a\x01T\x12\x02\x12\x00\x1a\x00";
    static const char after[] = "k8s\0\x0a\x01T\x12\x0a\x12\x00\x0a\x06\x32\x01V\x72\x01X\x1a\x00";
    g_autoptr(GBytes) object = g_bytes_new(before, sizeof before - 1);
    g_autoptr(GBytes) edited = protobuf_add_finalizer(object, "X", "V");
    assert_int_equal(g_bytes_get_size(edited), sizeof after - 1);
    assert_memory_equal(g_bytes_get_data(edited, NULL), after, sizeof after - 1);
    const size_t cuts[] = {0, 3, 5, 6, 10, 12};
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        g_autoptr(GBytes) part = g_bytes_new(before, cuts[i]);
        assert_null(protobuf_add_finalizer(part, "X", "V"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nodes_gpus_are_counted_once_however_they_are_offered),
        cmocka_unit_test(fields_that_we_dont_know_are_named),
        cmocka_unit_test(pods_that_start_together_leave_each_other_what_they_need),
        cmocka_unit_test(the_engine_is_refused_more_replicas_than_there_are_suitable_devices),
        cmocka_unit_test(a_search_with_no_answer_ends),
        cmocka_unit_test(a_device_is_written_only_once_its_last_claim_has_let_go),
        cmocka_unit_test(a_bound_pod_is_charged_until_it_is_seen_to_end),
        cmocka_unit_test(a_heartbeat_revises_no_pod),
        cmocka_unit_test(a_claim_that_nothing_will_end_keeps_its_device),
        cmocka_unit_test(a_release_leaves_the_claim_to_its_other_pods),
        cmocka_unit_test(a_finalizer_is_added_to_a_whole_envelope_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
