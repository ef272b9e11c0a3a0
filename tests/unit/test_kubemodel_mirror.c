/* What the mirror reports as the cluster changes, and how it stands up to malformed objects. */
#include "kubemodel.h"

#define AVOID_WEB \
    "'affinity':{'podAntiAffinity':{" REQUIRED \
    ":[{'labelSelector':{'matchLabels':{'app':'web'}},'topologyKey':'host'}]}}"

static void assert_changes(Mirror *mirror, bool filter, guint inventories, guint loads)
{
    MirrorChanges changes = mirror_take_changes(mirror);
    assert_int_equal(changes.filter, filter);
    assert_int_equal(changes.inventories->len, inventories);
    assert_int_equal(changes.loads->len, loads);
}

TEST(heartbeats_change_nothing)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    g_autoptr(json_t) node = parse("{'metadata':{'name':'a'},'status':{}}");
    g_autoptr(json_t) pod = pod_json("p", "", "'nodeName':'a'," ASKS("'cpu':'1'"));
    mirror_put(mirror, KUBE_NODE, node);
    mirror_put(mirror, KUBE_POD, pod);
    assert_changes(mirror, true, 1, 1);

    json_object_set_new(node, "status", parse("{'conditions':[{'type':'Ready','status':'True'}]}"));
    json_object_set_new(pod, "status", parse("{'phase':'Running','podIP':'10.0.0.1'}"));
    mirror_put(mirror, KUBE_NODE, node);
    mirror_put(mirror, KUBE_POD, pod);
    put_pod(mirror, "unbound", "", ASKS("'cpu':'1'"));
    assert_changes(mirror, false, 0, 0);

    json_object_set_new(node, "metadata", parse("{'name':'a','labels':{'rack':'7'}}"));
    mirror_put(mirror, KUBE_NODE, node);
    assert_int_equal(mirror_take_changes(mirror).inventories->len, 1);

    json_object_set_new(node, "spec", parse("{'taints':[{'key':'x'}]}"));
    mirror_put(mirror, KUBE_NODE, node);
    assert_changes(mirror, true, 0, 0);
    json_object_set_new(node, "status",
                        parse("{'conditions':[{'type':'Ready','status':'False'}]}"));
    mirror_put(mirror, KUBE_NODE, node);
    assert_changes(mirror, true, 1, 0);
}

TEST(load_is_that_of_pods_without_a_job)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    put_pod(mirror, "p", "", "'nodeName':'a'," ASKS("'cpu':'1','memory':'1Gi'"));
    put_pod(mirror, "q", "", ASKS("'cpu':'2'"));
    assert_null(mirror_node(mirror, mirror_find_node(mirror, "a")));
    mirror_assume(mirror, "q", 0);
    assert_int_equal(mirror_node_load(mirror, 0).cpu_milli, 3000);
    mirror_set_job(mirror, "q", 5);
    mirror_take_changes(mirror);
    put_pod(mirror, "q", "", "'nodeName':'a'," ASKS("'cpu':'2'"));
    assert_changes(mirror, false, 0, 0);
    assert_int_equal(mirror_node_load(mirror, 0).cpu_milli, 1000);
    assert_int_equal(mirror_node_load(mirror, 0).memory_mib, 1024);
    mirror_remove(mirror, KUBE_POD, mirror_pod(mirror, "p")->uid);
    assert_int_equal(mirror_node_load(mirror, 0).memory_mib, 0);
    assert_changes(mirror, true, 0, 1);
}

TEST(a_node_that_comes_back_keeps_its_id)
{
    g_autoptr(Mirror) mirror = four_nodes();
    mirror_remove(mirror, KUBE_NODE, "b");
    assert_null(mirror_node(mirror, 1));
    put_node(mirror, "b", "", "", NULL);
    assert_string_equal(mirror_node(mirror, 1)->name, "b");
}

TEST(labels_tell_pods_apart_only_once_something_selects_by_them)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t web = waiting(mirror, "p", "'app':'web','job':'1'", ASKS("'cpu':'1'"));
    assert_int_equal(waiting(mirror, "q", "'job':'2'", ASKS("'cpu':'2'")), web);
    assert_int_not_equal(waiting(mirror, "r", "", ONE_GPU), web);
    assert_false(mirror_take_changes(mirror).keys);

    put_pod(mirror, "loner", "", "'nodeName':'a'," AVOID_WEB);
    assert_true(mirror_take_changes(mirror).keys);
    assert_allowed(mirror, mirror_take_constraint(mirror, mirror_pod(mirror, "p")), "bcd");
    assert_allowed(mirror, mirror_take_constraint(mirror, mirror_pod(mirror, "q")), "abcd");
    put_pod(mirror, "loner", "", "'nodeName':'a'," AVOID_WEB);
    assert_false(mirror_take_changes(mirror).keys);
}

TEST(a_constraint_lasts_until_its_last_release)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t first = waiting(mirror, "p", "", AVOID_WEB);
    mirror_release_constraint(mirror, waiting(mirror, "q", "", AVOID_WEB));
    mirror_remove(mirror, KUBE_POD, "p");
    assert_allowed(mirror, first, "abcd");
    mirror_release_constraint(mirror, first);
    assert_int_not_equal(waiting(mirror, "q", "", AVOID_WEB), first);
}

static void put_budget(Mirror *mirror, const char *name, const char *spec, const char *status)
{
    put(mirror, KUBE_BUDGET,
        parse("{'metadata':{'namespace':'ml','name':'%s','generation':2},'spec':{%s},"
              "'status':{'observedGeneration':2,'desiredHealthy':1%s}}",
              name, spec, status));
}

static bool may_disrupt(const Mirror *mirror, const char *phase, const char *ready)
{
    g_autoptr(json_t) json = pod_json("p", "'app':'web'", "'nodeName':'a'");
    json_object_set_new(
        json, "status",
        parse("{'phase':'%s','conditions':[{'type':'Ready','status':'%s'}]}", phase, ready));
    g_autoptr(KubePod) pod = kube_pod_read(json);
    return mirror_may_disrupt(mirror, pod);
}

TEST(budgets_are_read_as_the_api_server_reads_them)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    put_budget(mirror, "nobody", "", "");
    put_budget(mirror, "others", "'selector':{'matchLabels':{'app':'db'}}", "");
    assert_true(may_disrupt(mirror, "Running", "True"));
    assert_true(mirror_take_changes(mirror).budgets);

    put_budget(mirror, "all", "'selector':{}", "");
    assert_false(may_disrupt(mirror, "Running", "False"));
    assert_true(may_disrupt(mirror, "Pending", "False"));
    put_budget(mirror, "all", "'selector':{}", ",'currentHealthy':1");
    assert_true(may_disrupt(mirror, "Running", "False"));
    assert_false(may_disrupt(mirror, "Running", "True"));
    put_budget(mirror, "all", "'selector':{}", ",'disruptionsAllowed':1,'observedGeneration':1");
    assert_false(may_disrupt(mirror, "Running", "True"));
    put_budget(mirror, "all", "'selector':{}", ",'disruptionsAllowed':1");
    assert_true(may_disrupt(mirror, "Running", "True"));
    put_budget(mirror, "again", "'selector':{}", ",'disruptionsAllowed':1");
    assert_false(may_disrupt(mirror, "Running", "True"));
}

#define SELECTOR \
    "{'matchLabels':{'app':'web'},'matchExpressions':[{'key':'a','operator':'NotIn','values':['b'" \
    "]}]}"
#define TERM \
    "[{'topologyKey':'host','labelSelector':" SELECTOR \
    ",'namespaces':['ml'],'namespaceSelector':{}}]"
#define NODE_TERMS \
    "{'nodeSelectorTerms':[{'matchExpressions':[{'key':'rank','operator':'Gt','values':['0']}]}]}"
#define NAMED(name) "'metadata':{'namespace':'ml','name':'" name "','uid':'" name "','labels':"

/* Together they let the pod run on the node. */
static const char *const specimens[KUBE_KIND_COUNT] = {
    [KUBE_NODE] = "{" NAMED(
        "a") "{'host':'a','rank':'1','nvidia.com/gpu.memory':'1'}},"
             "'spec':{'taints':[{'key':'x','effect':'NoSchedule'}]},'status':{'conditions':"
             "[{'type':'Ready','status':'True'}],'allocatable':{'pods':'9','nvidia.com/gpu':'8'}}}",
    [KUBE_POD] = "{" NAMED(
        "p") "{'app':'web'},'finalizers':['f']},'spec':{'priority':1,"
             "'resourceClaims':[{'name':'d','resourceClaimName':'d'}],"
             "'terminationGracePeriodSeconds':1,'tolerations':[{'key':'x'}],'containers':[{"
             "'ports':[{'hostPort':80}],'resources':{'limits':{'nvidia.com/gpu':'1'}}}],"
             "'volumes':[{'persistentVolumeClaim':{'claimName':'c'}}],'affinity':{"
             "'nodeAffinity':{" REQUIRED ":" NODE_TERMS "},'podAffinity':{" REQUIRED ":" TERM "},"
             "'podAntiAffinity':{" REQUIRED ":" TERM "}},'topologySpreadConstraints':[{"
             "'maxSkew':1,'minDomains':1,'topologyKey':'host','labelSelector':" SELECTOR ","
             "'whenUnsatisfiable':'DoNotSchedule','matchLabelKeys':['app']}]}}",
    [KUBE_NAMESPACE] = "{" NAMED("ml") "{'a':'b'}}}",
    [KUBE_CLAIM] = "{" NAMED(
        "c") "{}},'spec':{'storageClassName':'s','selector':" SELECTOR ","
             "'accessModes':['ReadWriteOncePod'],'resources':{'requests':{'storage':'1'}}}}",
    [KUBE_VOLUME] =
        "{" NAMED("v") "{'app':'web'}},'spec':{'storageClassName':'s','capacity':"
                       "{'storage':'1'},'accessModes':['ReadWriteOncePod'],'nodeAffinity':{'"
                       "required':" NODE_TERMS "}},'status':{'phase':'Available'}}",
    [KUBE_STORAGE_CLASS] =
        "{" NAMED("s") "{}},'provisioner':'d','volumeBindingMode':"
                       "'WaitForFirstConsumer','allowedTopologies':[{'matchLabelExpressions':"
                       "[{'key':'host','values':['a']}]}]}",
    [KUBE_CSI_NODE] =
        "{" NAMED("a") "{}},'spec':{'drivers':[{'name':'d','allocatable':{'count':1}}]}}",
    [KUBE_BUDGET] =
        "{" NAMED("b") "{}},'spec':{'selector':" SELECTOR "},'status':{'desiredHealthy':1}}",
    [KUBE_SLICE] = "{" NAMED("s") "{}},'spec':{'driver':'net.x','nodeName':'a','pool':{'name':'a',"
                                  "'generation':1,'resourceSliceCount':1},'devices':[{'name':'g','"
                                  "capacity':{'memory':{'value':'1'}}},"
                                  "{'name':'h','attributes':{'x/"
                                  "v':{'version':'1.0.0'},'productName':{'string':'X'}}}]}}",
    [KUBE_DEVICE_CLAIM] =
        "{" NAMED("d") "{}},'spec':{'devices':{'requests':[{'name':'r','firstAvailable':"
                       "[{'name':'o','deviceClassName':'k','count':1,'selectors':[{'cel':{'"
                       "expression':'true'}}]}]}],"
                       "'constraints':[{'requests':['r'],'matchAttribute':'x/"
                       "v'}],'config':[{'requests':['r/o']}]}},"
                       "'status':{'reservedFor':[]}}",
    [KUBE_DEVICE_CLASS] = "{" NAMED("k") "{}},'spec':{'config':[{'opaque':{}}]}}",
};

/* Puts the pod through all that a backend would, and returns the number of nodes that allow it. */
static size_t exercise(Mirror *mirror)
{
    g_ptr_array_unref(mirror_take_revised_pods(mirror));
    const KubePod *pod = mirror_pod(mirror, "p");
    if (!pod || pod->problem)
        return 0;
    int32_t constraint = mirror_take_constraint(mirror, pod);
    Exclusions exclusions = mirror_explain(mirror, constraint, false);
    g_free(exclusions.text);
    mirror_assume(mirror, "p", 0);
    g_free(mirror_explain(mirror, constraint, false).text);
    g_ptr_array_unref(mirror_volume_writes(mirror, "p"));
    mirror_volume_state(mirror, "p");
    g_auto(DeviceStep) step = mirror_device_step(mirror, pod);
    mirror_may_disrupt(mirror, pod);
    mirror_assume(mirror, "p", NO_ID);
    mirror_release_constraint(mirror, constraint);
    return exclusions.allowed;
}

static void swap(json_t *parent, const char *key, size_t index, json_t *value)
{
    assert_int_equal(
        key ? json_object_set(parent, key, value) : json_array_set(parent, index, value), 0);
}

static void spoil_inside(Mirror *mirror, KubeKind kind, json_t *root, json_t *parent);

static void spoil(Mirror *mirror, KubeKind kind, json_t *root, json_t *parent, const char *key,
                  size_t index)
{
    g_autoptr(json_t) sound =
        json_incref(key ? json_object_get(parent, key) : json_array_get(parent, index));
    g_autoptr(json_t) wrong =
        parse("[null,true,1.5,'','odd',[],[7],{},9223372036854775807,-9223372036854775808]");
    for (size_t i = 0; i < json_array_size(wrong); i++) {
        swap(parent, key, index, json_array_get(wrong, i));
        mirror_put(mirror, kind, root);
        exercise(mirror);
        g_autofree char *object_key = kube_object_key(kind, root);
        mirror_remove(mirror, kind, object_key);
        swap(parent, key, index, sound);
        mirror_put(mirror, kind, root);
        assert_int_equal(exercise(mirror), 1);
    }
    spoil_inside(mirror, kind, root, sound);
}

static void spoil_inside(Mirror *mirror, KubeKind kind, json_t *root, json_t *parent)
{
    const char *key;
    const json_t *value;
    json_object_foreach(parent, key, value)
        spoil(mirror, kind, root, parent, key, 0);
    for (size_t i = 0; i < json_array_size(parent); i++)
        spoil(mirror, kind, root, parent, NULL, i);
}

TEST(a_wrong_value_in_any_field_leaves_no_trace)
{
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++)
        put(mirror, kind, parse("%s", specimens[kind]));
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++) {
        g_autoptr(json_t) object = parse("%s", specimens[kind]);
        spoil_inside(mirror, kind, object, object);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heartbeats_change_nothing),
        cmocka_unit_test(load_is_that_of_pods_without_a_job),
        cmocka_unit_test(a_node_that_comes_back_keeps_its_id),
        cmocka_unit_test(labels_tell_pods_apart_only_once_something_selects_by_them),
        cmocka_unit_test(a_constraint_lasts_until_its_last_release),
        cmocka_unit_test(budgets_are_read_as_the_api_server_reads_them),
        cmocka_unit_test(a_wrong_value_in_any_field_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
