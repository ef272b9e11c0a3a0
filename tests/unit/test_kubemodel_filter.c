/* Where a pod may run, as a real engine finds by asking the mirror. */
#include "kubemodel.h"

#define NODE_TERMS(terms) \
    "'affinity':{'nodeAffinity':{" REQUIRED ":{'nodeSelectorTerms':[" terms "]}}}"
#define EXPRESSION(key, test, values) \
    "{'matchExpressions':[{'key':'" key "','operator':'" test "','values':[" values "]}]}"
#define SELECT(app) "'labelSelector':{'matchLabels':{'app':'" app "'}}"
#define TERM(app, key) SELECT(app) ",'topologyKey':'" key "'"
#define NEAR(term) "'affinity':{'podAffinity':{" REQUIRED ":[{" term "}]}}"
#define APART(term) "'affinity':{'podAntiAffinity':{" REQUIRED ":[{" term "}]}}"
#define SPREAD(key, more) \
    "'topologySpreadConstraints':[{'maxSkew':1,'whenUnsatisfiable':'DoNotSchedule'," TERM( \
        "web", key) more "}]"
#define PORT(fields) "'containers':[{'ports':[{'hostPort':80" fields "}]}]"
#define WEB "'app':'web'"

static void assert_specs(Mirror *mirror, const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Letters nodes = allowed(mirror, waiting(mirror, "p", WEB, cases[i][0]));
        if (strcmp(nodes.text, cases[i][1]) != 0)
            fail_msg("%s is allowed on '%s', not '%s'", cases[i][0], nodes.text, cases[i][1]);
    }
}

TEST(node_selectors_and_affinity)
{
    g_autoptr(Mirror) mirror = four_nodes();
    const char *const cases[][2] = {
        {"", "abcd"},
        {"'nodeSelector':{'zone':'west'}", "ab"},
        {"'nodeSelector':{'zone':''}", ""},
        {NODE_TERMS(EXPRESSION("zone", "NotIn", "'west'")), "cd"},
        {NODE_TERMS(EXPRESSION("rank", "Gt", "'1'")), "bc"},
        {NODE_TERMS(EXPRESSION("rank", "Lt", "'2'") "," EXPRESSION("zone", "DoesNotExist", "")),
         "ad"},
        {"'nodeSelector':{'zone':'east'}," NODE_TERMS(EXPRESSION("rank", "Exists", "")), "c"},
        {NODE_TERMS("{'matchFields':[{'key':'metadata.name','operator':'In','values':['b']}]}"),
         "b"},
        {NODE_TERMS("{}"), ""},
        {NODE_TERMS(""), ""},
        {ASKS("'amd.com/gpu':'1'"), ""},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
}

TEST(taints_and_tolerations)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_node(mirror, "a", "", "'taints':[{'key':'x','value':'1','effect':'NoSchedule'}]", NULL);
    put_node(mirror, "b", "", "'taints':[{'key':'x','effect':'NoExecute'}]", NULL);
    put_node(mirror, "c", "", "'taints':[{'key':'y','effect':'PreferNoSchedule'}]", NULL);
    const char *const cases[][2] = {
        {"", "cd"},
        {"'tolerations':[{'key':'x','value':'1'}]", "acd"},
        {"'tolerations':[{'key':'x','operator':'Equal'}]", "bcd"},
        {"'tolerations':[{'key':'x','operator':'Exists','effect':'NoExecute'}]", "bcd"},
        {"'tolerations':[{'key':'y','operator':'Exists'}]", "cd"},
        {"'tolerations':[{'operator':'Exists'}]", "abcd"},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
}

TEST(a_passing_condition_does_not_mean_never)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_node(mirror, "a", "", "'taints':[{'key':'node.kubernetes.io/disk-pressure'}]", NULL);
    put_node(mirror, "b", "", "'taints':[{'key':'x'}]", NULL);
    int32_t plain = waiting(mirror, "p", "", "");
    assert_allowed(mirror, plain, "cd");
    assert_true(mirror_filter(mirror, plain, 0, NULL));
    assert_false(mirror_filter(mirror, plain, 1, NULL));
}

TEST(host_ports_clash_by_protocol_and_address)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_pod(mirror, "any", "", "'nodeName':'a'," PORT(""));
    put_pod(mirror, "one", "", "'nodeName':'b'," PORT(",'hostIP':'10.0.0.1'"));
    put_pod(mirror, "side", "",
            "'nodeName':'c','initContainers':[{'ports':[{'hostPort':80}]},"
            "{'restartPolicy':'Always','ports':[{'hostPort':80,'protocol':'UDP'}]}]");
    const char *const cases[][2] = {
        {PORT(",'protocol':'TCP','hostIP':'0.0.0.0'"), "cd"},
        {PORT(",'hostIP':'10.0.0.2'"), "bcd"},
        {PORT(",'hostIP':'10.0.0.1'"), "cd"},
        {PORT(",'protocol':'UDP'"), "abd"},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
    int32_t port = waiting(mirror, "p", "", PORT(""));
    assert_string_equal(gang_placed(mirror, port, 2, 1).text, "cd");
    assert_string_equal(gang_placed(mirror, port, 3, 1).text, "");
}

TEST(pod_count_and_other_resources_count_everyone)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    put_node(mirror, "a", "", "", NODE_ROOM ",'pods':'2'");
    put_node(mirror, "b", "", "", NODE_ROOM ",'pods':'9','rdma/hca':'3','ephemeral-storage':'1Gi'");
    put_pod(mirror, "x", "", "'nodeName':'a'");
    put_pod(mirror, "y", "", "'nodeName':'b'," ASKS("'rdma/hca':'1'"));
    int32_t on_a = waiting(mirror, "p", "", "'nodeSelector':{'host':'a'}");
    assert_string_equal(gang_placed(mirror, on_a, 1, 1).text, "a");
    assert_string_equal(gang_placed(mirror, on_a, 2, 1).text, "");
    int32_t rdma = waiting(mirror, "q", "", ASKS("'rdma/hca':'1'"));
    assert_string_equal(gang_placed(mirror, rdma, 2, 1).text, "bb");
    assert_string_equal(gang_placed(mirror, rdma, 3, 1).text, "");
    assert_allowed(mirror, waiting(mirror, "r", "", ASKS("'ephemeral-storage':'1Gi'")), "b");
    assert_allowed(mirror, waiting(mirror, "s", "", ASKS("'ephemeral-storage':'1025Mi'")), "");
}

TEST(an_assumed_pod_counts_until_it_ends_or_is_taken_back)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t port = waiting(mirror, "p", "", PORT(""));
    put_pod(mirror, "q", "", PORT(""));
    mirror_assume(mirror, "q", 1);
    put_pod(mirror, "q", WEB, PORT(""));
    assert_allowed(mirror, port, "acd");
    mirror_assume(mirror, "q", NO_ID);
    assert_allowed(mirror, port, "abcd");
    mirror_assume(mirror, "q", 1);
    json_t *bound = pod_json("q", "", "'nodeName':'c'," PORT(""));
    mirror_put(mirror, KUBE_POD, bound);
    assert_allowed(mirror, port, "abd");
    json_object_set_new(bound, "status", parse("{'phase':'Succeeded'}"));
    put(mirror, KUBE_POD, bound);
    assert_allowed(mirror, port, "abcd");
}

TEST(affinity_and_anti_affinity_go_by_domain)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_pod(mirror, "db", "'app':'db'", "'nodeName':'a'");
    put_pod(mirror, "cache", "'app':'cache'", "'nodeName':'a'");
    const char *const cases[][2] = {
        {NEAR(TERM("db", "host")), "a"},
        {NEAR(TERM("db", "zone")), "ab"},
        {NEAR(TERM("absent", "zone")), ""},
        {NEAR(TERM("db", "zone") "},{" TERM("db", "host")), "a"},
        {NEAR(TERM("db", "host") "},{" TERM("cache", "host")), ""},
        {NEAR("'topologyKey':'host'"), ""},
        {APART(TERM("db", "host")), "bcd"},
        {APART(TERM("db", "zone")), "cd"},
        {APART("'labelSelector':{},'topologyKey':'host'"), "bcd"},
        {APART("'topologyKey':'host'"), "abcd"},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
}

TEST(terms_look_in_the_namespaces_that_they_name)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put(mirror, KUBE_NAMESPACE, parse("{'metadata':{'name':'ops','labels':{'tier':'infra'}}}"));
    put(mirror, KUBE_POD,
        parse("{'metadata':{'namespace':'ops','name':'db','uid':'db','labels':{'app':'db'}},"
              "'spec':{'nodeName':'a'}}"));
    put_pod(mirror, "ours", "'app':'db'", "'nodeName':'b'");
    const char *const cases[][2] = {
        {NEAR(TERM("db", "host")), "b"},
        {NEAR(TERM("db", "host") ",'namespaces':['ops']"), "a"},
        {NEAR(TERM("db", "host") ",'namespaceSelector':{}"), "ab"},
        {NEAR(TERM("db", "host") ",'namespaceSelector':{'matchLabels':{'tier':'infra'}}"), "a"},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
    int32_t by_tier = waiting(mirror, "p", "", cases[3][0]);
    assert_allowed(mirror, by_tier, "a");
    put(mirror, KUBE_NAMESPACE, parse("{'metadata':{'name':'ops'}}"));
    assert_allowed(mirror, by_tier, "");
}

TEST(the_first_of_a_group_goes_anywhere_and_the_rest_follow)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t together = waiting(mirror, "p", WEB, NEAR(TERM("web", "zone")));
    assert_allowed(mirror, together, "abc");
    assert_string_equal(gang_placed(mirror, together, 2, 8).text, "ab");
    assert_string_equal(gang_placed(mirror, together, 3, 8).text, "");
    put_pod(mirror, "first", WEB, "'nodeName':'c'");
    assert_allowed(mirror, together, "c");
}

TEST(another_pods_anti_affinity_keeps_a_plain_pod_away)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_pod(mirror, "loner", "", "'nodeName':'a'," APART(TERM("web", "zone")));
    int32_t web = waiting(mirror, "p", WEB, "");
    assert_allowed(mirror, web, "cd");
    assert_allowed(mirror, waiting(mirror, "q", "'app':'db'", ""), "abcd");
    mirror_remove(mirror, KUBE_POD, "loner");
    assert_allowed(mirror, web, "abcd");

    int32_t wary =
        waiting(mirror, "s", "", "'nodeSelector':{'host':'b'}," APART(TERM("web", "zone")));
    int32_t on_a = waiting(mirror, "r", WEB, "'nodeSelector':{'host':'a'}");
    assert_string_equal(placed(mirror, (PodSet[]){{1, {2000}, wary}, {1, {1000}, on_a}}, 2).text,
                        "");
    assert_string_equal(placed(mirror, (PodSet[]){{1, {1000}, wary}, {1, {2000}, on_a}}, 2).text,
                        "");
}

TEST(a_gang_keeps_apart_and_spreads)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t apart = waiting(mirror, "p", WEB, APART(TERM("web", "host")));
    assert_string_equal(gang_placed(mirror, apart, 4, 1).text, "abcd");
    assert_string_equal(gang_placed(mirror, apart, 5, 1).text, "");
    int32_t spread = waiting(mirror, "q", WEB, SPREAD("host", ""));
    assert_string_equal(gang_placed(mirror, spread, 8, 1).text, "aabbccdd");
}

TEST(spread_counts_the_domains_that_its_policies_include)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_pod(mirror, "x", WEB ",'rev':'1'", "'nodeName':'a'");
    const char *const cases[][2] = {
        {SPREAD("zone", ""), "c"},
        {SPREAD("host", ""), "bcd"},
        {SPREAD("zone", ",'maxSkew':2"), "abc"},
        {SPREAD("zone", ",'whenUnsatisfiable':'ScheduleAnyway'"), "abcd"},
        {"'nodeSelector':{'zone':'west'}," SPREAD("zone", ""), "ab"},
        {"'nodeSelector':{'zone':'west'}," SPREAD("zone", ",'minDomains':2"), ""},
        {"'nodeSelector':{'zone':'west'}," SPREAD("zone", ",'nodeAffinityPolicy':'Ignore'"), ""},
    };
    assert_specs(mirror, cases, G_N_ELEMENTS(cases));
    assert_allowed(mirror, waiting(mirror, "p", "", SPREAD("zone", "")), "abc");
    const char *by_revision = SPREAD("zone", ",'matchLabelKeys':['rev']");
    assert_allowed(mirror, waiting(mirror, "p", WEB ",'rev':'1'", by_revision), "c");
    assert_allowed(mirror, waiting(mirror, "p", WEB ",'rev':'2'", by_revision), "abc");

    put_node(mirror, "c", ",'zone':'east'", "'taints':[{'key':'x'}]", NULL);
    assert_allowed(mirror, waiting(mirror, "p", WEB, SPREAD("zone", "")), "");
    assert_allowed(mirror, waiting(mirror, "p", WEB, SPREAD("zone", ",'nodeTaintsPolicy':'Honor'")),
                   "ab");
}

TEST(a_terminating_pod_repels_but_does_not_skew)
{
    g_autoptr(Mirror) mirror = four_nodes();
    json_t *pod = pod_json("x", WEB, "'nodeName':'a'");
    json_object_set_new(json_object_get(pod, "metadata"), "deletionTimestamp",
                        json_string("2030-01-01T00:00:00Z"));
    put(mirror, KUBE_POD, pod);
    assert_allowed(mirror, waiting(mirror, "p", WEB, SPREAD("host", "")), "abcd");
    assert_allowed(mirror, waiting(mirror, "q", WEB, APART(TERM("web", "host"))), "bcd");
}

TEST(a_victim_takes_its_port_its_slot_and_its_labels_with_it)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    put_node(mirror, "a", "", "", NODE_ROOM ",'pods':'1'");
    put_pod(mirror, "borrower", WEB, "'nodeName':'a'," PORT(""));
    int32_t needs = waiting(mirror, "owner", "", PORT("") "," APART(TERM("web", "host")));
    g_autoptr(Engine) engine = engine_for(mirror);
    JobSpec job = {1, 1, NO_ID, .time_limit = NEVER, .sets = &(PodSet){1, {8000}}, .set_count = 1};
    engine_restore(engine, &job, &(Run){TIER_BORROWED, &(Placement){0, NULL, 8}, 0, 0, NEVER});
    mirror_set_job(mirror, "borrower", 1);

    job = (JobSpec){
        2, 0, NO_ID, .time_limit = NEVER, .sets = &(PodSet){1, {8000}, needs}, .set_count = 1};
    engine_submit(engine, &job, 0);
    engine_schedule(engine, 0);
    assert_int_equal(engine_job(engine, 1).state, JOB_STOPPING);
    assert_int_equal(engine_job(engine, 2).state, JOB_WAITING);

    mirror_remove(mirror, KUBE_POD, "borrower");
    engine_remove(engine, 1, 1);
    engine_schedule(engine, 1);
    assert_int_equal(engine_job(engine, 2).state, JOB_RUNNING);
}

TEST(confinement_hides_nodes_but_not_their_pods)
{
    g_autoptr(Mirror) mirror = mirror_create(selector_parse("host in (a,b)", NULL));
    put_node(mirror, "a", ",'zone':'west'", "", NULL);
    put_node(mirror, "b", ",'zone':'east'", "", NULL);
    put_node(mirror, "c", ",'zone':'east'", "", NULL);
    put_pod(mirror, "db", "'app':'db'", "'nodeName':'c'");
    assert_null(mirror_node(mirror, 2));
    assert_allowed(mirror, waiting(mirror, "p", "", ""), "ab");
    assert_allowed(mirror, waiting(mirror, "q", "", NEAR(TERM("db", "zone"))), "b");
    assert_string_equal(
        gang_placed(mirror, waiting(mirror, "r", WEB, SPREAD("host", "")), 4, 1).text, "aabb");
}

TEST(exclusions_are_counted_in_words)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_node(mirror, "e", "", "", "'pods':'9'");
    assert_null(mirror_explain(mirror, waiting(mirror, "p", "", ONE_GPU), false).text);
    assert_int_equal(mirror_explain(mirror, waiting(mirror, "p", "", ONE_GPU), false).allowed, 4);
    assert_explained(mirror, waiting(mirror, "p", "", ASKS("'amd.com/gpu':'1'")),
                     "5 nodes have no amd.com/gpu");
    put_node(mirror, "a", ",'zone':'west'", "'taints':[{'key':'x'}]", NULL);
    put_pod(mirror, "x", "", "'nodeName':'b'," PORT(""));
    assert_explained(mirror, waiting(mirror, "p", "", "'nodeSelector':{'zone':'west'}," PORT("")),
                     "3 nodes don't match nodeSelector, 1 has the taint x, "
                     "1 has hostPort 80 in use");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_selectors_and_affinity),
        cmocka_unit_test(taints_and_tolerations),
        cmocka_unit_test(a_passing_condition_does_not_mean_never),
        cmocka_unit_test(host_ports_clash_by_protocol_and_address),
        cmocka_unit_test(pod_count_and_other_resources_count_everyone),
        cmocka_unit_test(an_assumed_pod_counts_until_it_ends_or_is_taken_back),
        cmocka_unit_test(affinity_and_anti_affinity_go_by_domain),
        cmocka_unit_test(terms_look_in_the_namespaces_that_they_name),
        cmocka_unit_test(the_first_of_a_group_goes_anywhere_and_the_rest_follow),
        cmocka_unit_test(another_pods_anti_affinity_keeps_a_plain_pod_away),
        cmocka_unit_test(a_gang_keeps_apart_and_spreads),
        cmocka_unit_test(spread_counts_the_domains_that_its_policies_include),
        cmocka_unit_test(a_terminating_pod_repels_but_does_not_skew),
        cmocka_unit_test(a_victim_takes_its_port_its_slot_and_its_labels_with_it),
        cmocka_unit_test(confinement_hides_nodes_but_not_their_pods),
        cmocka_unit_test(exclusions_are_counted_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
