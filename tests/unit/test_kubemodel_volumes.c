/* Claims and volumes: where they let a pod run, and what is written before it is bound. */
#include "kubemodel.h"

#define USES(claim) "'volumes':[{'persistentVolumeClaim':{'claimName':'" claim "'}}]"
#define ON(key, value) \
    ",'nodeAffinity':{'required':{'nodeSelectorTerms':[{'matchExpressions':[{'key':'" key \
    "','operator':'In','values':['" value "']}]}]}}"
#define COMPLETED ",'annotations':{'pv.kubernetes.io/bind-completed':'yes'}"
#define SELECTED(node) ",'annotations':{'volume.kubernetes.io/selected-node':'" node "'}"

/* `metadata` and `spec` start with a comma, and replace what is there. */
static void put_claim(Mirror *mirror, const char *name, const char *metadata, const char *spec)
{
    put(mirror, KUBE_CLAIM,
        parse(
            "{'metadata':{'namespace':'ml','name':'%s','uid':'%s'%s},'spec':{'storageClassName':"
            "'disk','accessModes':['ReadWriteOnce'],'resources':{'requests':{'storage':'2Gi'}}%s}}",
            name, name, metadata, spec));
}

static void put_volume(Mirror *mirror, const char *name, const char *metadata, const char *spec)
{
    put(mirror, KUBE_VOLUME,
        parse("{'metadata':{'name':'%s','resourceVersion':'7'%s},'spec':{'storageClassName':'disk',"
              "'accessModes':['ReadWriteOnce'],'capacity':{'storage':'2Gi'}%s},"
              "'status':{'phase':'Available'}}",
              name, metadata, spec));
}

static Mirror *with_class(const char *provisioner, const char *more)
{
    Mirror *mirror = four_nodes();
    put(mirror, KUBE_STORAGE_CLASS,
        parse("{'metadata':{'name':'disk'},'provisioner':'%s',"
              "'volumeBindingMode':'WaitForFirstConsumer'%s}",
              provisioner, more));
    return mirror;
}

/* Takes `patch` over. */
static void assert_write(const Mirror *mirror, const char *uid, const char *path, json_t *patch)
{
    g_autoptr(GPtrArray) writes = mirror_volume_writes(mirror, uid);
    assert_int_equal(writes->len, 1);
    const VolumeWrite *write = writes->pdata[0];
    assert_string_equal(write->path, path);
    assert_true(json_equal(write->patch, patch));
    json_decref(patch);
}

TEST(a_claim_must_exist_and_be_bound)
{
    g_autoptr(Mirror) mirror = four_nodes();
    int32_t pod = waiting(mirror, "p", "", USES("data"));
    assert_explained(mirror, pod, "the claim ml/data doesn't exist");
    put_claim(mirror, "data", "", "");
    assert_explained(mirror, pod, "the claim ml/data is not bound yet");
    put_claim(mirror, "data", "", ",'volumeName':'v'");
    assert_explained(mirror, pod, "the claim ml/data is not bound yet");
    put_claim(mirror, "data", COMPLETED, ",'volumeName':'v'");
    assert_explained(mirror, pod, "the volume of the claim ml/data doesn't exist");
    put_volume(mirror, "v", "", ON("zone", "west"));
    assert_allowed(mirror, pod, "ab");
    put_claim(mirror, "data", COMPLETED ",'deletionTimestamp':'2030-01-01T00:00:00Z'",
              ",'volumeName':'v'");
    assert_explained(mirror, pod, "the claim ml/data is being deleted");
}

TEST(zone_labels_tie_a_volume_to_nodes_that_name_a_zone)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_node(mirror, "a", ",'topology.kubernetes.io/zone':'z1'", "", NULL);
    put_node(mirror, "b", ",'topology.kubernetes.io/zone':'z2'", "", NULL);
    put_node(mirror, "c", ",'topology.kubernetes.io/zone':'z3'", "", NULL);
    put_claim(mirror, "data", COMPLETED, ",'volumeName':'v'");
    put_volume(mirror, "v", ",'labels':{'failure-domain.beta.kubernetes.io/zone':'z1__z3'}", "");
    assert_allowed(mirror, waiting(mirror, "p", "", USES("data")), "acd");
}

TEST(a_claim_for_one_pod_has_one_user)
{
    g_autoptr(Mirror) mirror = four_nodes();
    put_claim(mirror, "data", COMPLETED, ",'volumeName':'v','accessModes':['ReadWriteOncePod']");
    put_volume(mirror, "v", "", "");
    int32_t pod = waiting(mirror, "p", "", USES("data"));
    assert_string_equal(gang_placed(mirror, pod, 2, 1).text, "");
    put_pod(mirror, "user", "", "'nodeName':'a'," USES("data"));
    assert_explained(mirror, pod, "the claim ml/data is ReadWriteOncePod and in use");
    mirror_remove(mirror, KUBE_POD, "user");
    assert_allowed(mirror, pod, "abcd");
}

TEST(an_ephemeral_claim_must_be_the_pods_own)
{
    g_autoptr(Mirror) mirror = with_class("csi.example.com", "");
    int32_t pod = waiting(mirror, "p", "", "'volumes':[{'name':'tmp','ephemeral':{}}]");
    put_claim(mirror, "p-tmp", ",'ownerReferences':[{'uid':'other','controller':true}]", "");
    assert_explained(mirror, pod, "the claim ml/p-tmp was not made for this pod");
    put_claim(mirror, "p-tmp", ",'ownerReferences':[{'uid':'p','controller':true}]", "");
    assert_allowed(mirror, pod, "abcd");
}

TEST(a_waiting_claim_is_provisioned_where_its_pod_goes)
{
    g_autoptr(Mirror) mirror = with_class(
        "csi.example.com",
        ",'allowedTopologies':[{'matchLabelExpressions':[{'key':'zone','values':['west']}]}]");
    put_claim(mirror, "data", "", "");
    int32_t pod = waiting(mirror, "p", "", USES("data"));
    assert_allowed(mirror, pod, "ab");
    assert_string_equal(gang_placed(mirror, pod, 2, 8).text, "");

    mirror_assume(mirror, "p", 1);
    assert_allowed(mirror, waiting(mirror, "q", "", USES("data")), "b");
    assert_write(mirror, "p", "/api/v1/namespaces/ml/persistentvolumeclaims/data",
                 parse("{'metadata':{'uid':'data'" SELECTED("b") "}}"));
    put_claim(mirror, "data", SELECTED("b"), "");
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_PENDING);
    put_claim(mirror, "data", COMPLETED, ",'volumeName':'v'");
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_PENDING);
    put_volume(mirror, "v", "", ON("zone", "west"));
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_READY);
    put_volume(mirror, "v", "", ON("zone", "east"));
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_LOST);
}

TEST(a_provisioner_may_turn_a_node_down)
{
    g_autoptr(Mirror) mirror = with_class("csi.example.com", "");
    put_claim(mirror, "data", "", "");
    int32_t pod = waiting(mirror, "p", "", USES("data"));
    mirror_assume(mirror, "p", 1);
    put_claim(mirror, "data", SELECTED("b"), "");
    put_claim(mirror, "data", "", "");
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_LOST);
    mirror_assume(mirror, "p", NO_ID);
    assert_allowed(mirror, pod, "abcd");
}

TEST(a_gang_may_share_a_waiting_claim_that_is_for_many_nodes)
{
    g_autoptr(Mirror) mirror = with_class("csi.example.com", "");
    put_claim(mirror, "data", "", ",'accessModes':['ReadWriteMany']");
    assert_string_equal(gang_placed(mirror, waiting(mirror, "p", "", USES("data")), 4, 8).text,
                        "abcd");
}

TEST(the_smallest_local_volume_that_suits_is_set_aside)
{
    g_autoptr(Mirror) mirror = with_class("kubernetes.io/no-provisioner", "");
    put_volume(mirror, "big", "", ON("host", "a") ",'capacity':{'storage':'9Gi'}");
    put_volume(mirror, "fit", "", ON("host", "a"));
    put_volume(mirror, "small", "", ON("host", "b") ",'capacity':{'storage':'1Gi'}");
    put_volume(mirror, "raw", "", ON("host", "b") ",'volumeMode':'Block'");
    put_volume(mirror, "other", "", ON("host", "b") ",'storageClassName':'tape'");
    put_volume(mirror, "readable", "", ON("host", "b") ",'accessModes':['ReadOnlyMany']");
    put_volume(mirror, "spoken-for", "",
               ON("host", "b") ",'claimRef':{'namespace':'ml','name':'z'}");
    put_volume(mirror, "labelled", ",'labels':{'fast':'yes'}", ON("host", "c"));
    put_claim(mirror, "data", "", "");
    put_claim(mirror, "z", "", "");
    put_claim(mirror, "picky", "", ",'selector':{'matchLabels':{'fast':'yes'}}");
    assert_allowed(mirror, waiting(mirror, "p", "", USES("data")), "ac");
    assert_allowed(mirror, waiting(mirror, "q", "", USES("z")), "b");
    assert_allowed(mirror, waiting(mirror, "r", "", USES("picky")), "c");

    mirror_assume(mirror, "p", 0);
    assert_write(mirror, "p", "/api/v1/persistentvolumes/fit",
                 parse("{'metadata':{'resourceVersion':'7','annotations':{"
                       "'pv.kubernetes.io/bound-by-controller':'yes'}},'spec':{'claimRef':{"
                       "'apiVersion':'v1','kind':'PersistentVolumeClaim','namespace':'ml',"
                       "'name':'data','uid':'data'}}}"));
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_PENDING);
    put_volume(mirror, "fit", "", ON("host", "a") ",'claimRef':{'namespace':'x','name':'y'}");
    assert_int_equal(mirror_volume_state(mirror, "p"), VOLUMES_LOST);
}

TEST(two_claims_never_get_one_volume)
{
    g_autoptr(Mirror) mirror = with_class("kubernetes.io/no-provisioner", "");
    put_volume(mirror, "v1", "", ON("host", "a"));
    put_volume(mirror, "v2", "", ON("host", "c"));
    put_claim(mirror, "one", "", "");
    put_claim(mirror, "two", "", "");
    int32_t one = waiting(mirror, "p", "", USES("one"));
    int32_t two = waiting(mirror, "q", "", USES("two"));
    assert_string_equal(placed(mirror, (PodSet[]){{1, {1000}, one}, {1, {1000}, two}}, 2).text,
                        "ac");
    mirror_assume(mirror, "p", 0);
    assert_allowed(mirror, two, "c");
    mirror_remove(mirror, KUBE_POD, "p");
    assert_allowed(mirror, two, "ac");
}

TEST(a_node_attaches_only_so_many_volumes)
{
    g_autoptr(Mirror) mirror = with_class("csi.example.com", "");
    put(mirror, KUBE_CSI_NODE,
        parse("{'metadata':{'name':'a'},'spec':{'drivers':[{'name':'csi.example.com',"
              "'allocatable':{'count':1}}]}}"));
    put_volume(mirror, "v", "", ",'csi':{'driver':'csi.example.com'},'claimRef':{'name':'old'}");
    put_claim(mirror, "old", COMPLETED, ",'volumeName':'v'");
    put_claim(mirror, "new", "", "");
    int32_t pod = waiting(mirror, "p", "", USES("new"));
    assert_allowed(mirror, pod, "abcd");
    put_pod(mirror, "user", "", "'nodeName':'a'," USES("old"));
    assert_explained(mirror, pod, "1 node can't attach more volumes of csi.example.com");
    assert_allowed(mirror, waiting(mirror, "q", "", USES("old")), "abcd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_claim_must_exist_and_be_bound),
        cmocka_unit_test(zone_labels_tie_a_volume_to_nodes_that_name_a_zone),
        cmocka_unit_test(a_claim_for_one_pod_has_one_user),
        cmocka_unit_test(an_ephemeral_claim_must_be_the_pods_own),
        cmocka_unit_test(a_waiting_claim_is_provisioned_where_its_pod_goes),
        cmocka_unit_test(a_provisioner_may_turn_a_node_down),
        cmocka_unit_test(a_gang_may_share_a_waiting_claim_that_is_for_many_nodes),
        cmocka_unit_test(the_smallest_local_volume_that_suits_is_set_aside),
        cmocka_unit_test(two_claims_never_get_one_volume),
        cmocka_unit_test(a_node_attaches_only_so_many_volumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
