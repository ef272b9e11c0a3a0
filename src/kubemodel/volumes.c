/* A bound claim ties a pod to the nodes that its volume reaches. One that waits for its first pod
 * gets the smallest spare volume that suits it there, or else is provisioned there. */
#include "kubemodel/volumes.h"

#include <string.h>

#include "kubemodel/node_terms.h"

static void clear_hold(void *item)
{
    Hold *hold = item;
    intern_release(hold->pod_uid);
    intern_release(hold->claim_key);
    intern_release(hold->volume);
    intern_release(hold->node);
}

static void add_hold(GArray **holds, Hold hold)
{
    Hold copy = {intern(hold.pod_uid), intern(hold.claim_key), intern(hold.volume),
                 intern(hold.node)};
    LIST_ADD(*holds, copy, clear_hold);
}

static int compare_volumes(const void *a, const void *b)
{
    const Volume *left = *(Volume *const *)a;
    const Volume *right = *(Volume *const *)b;
    if (left->traits.bytes != right->traits.bytes)
        return left->traits.bytes < right->traits.bytes ? -1 : 1;
    return strcmp(left->name, right->name);
}

/* Those that no claim is bound to yet, smallest first. */
static const GPtrArray *spare_volumes(Mirror *mirror)
{
    if (mirror->spare_volumes)
        return mirror->spare_volumes;
    GPtrArray *volumes = mirror_all(mirror, KUBE_VOLUME);
    for (guint i = volumes->len; i--;)
        if (!((const Volume *)volumes->pdata[i])->is_available)
            g_ptr_array_remove_index_fast(volumes, i);
    g_ptr_array_sort(volumes, compare_volumes);
    return mirror->spare_volumes = volumes;
}

static bool is_held(const GArray *holds, const Volume *volume)
{
    EACH_ITEM(const Hold, hold, holds)
        if (hold->volume == volume->name)
            return true;
    return false;
}

/* One that is meant for the claim comes first, even if it doesn't reach the node. */
static const Volume *choose_volume(Mirror *mirror, const char *key, const Claim *claim,
                                   const KubeNode *node, const GArray *holds)
{
    const GPtrArray *volumes = spare_volumes(mirror);
    const Volume *best = NULL;
    for (guint i = 0; i < volumes->len; i++) {
        const Volume *volume = volumes->pdata[i];
        if (volume->claim_key == key && (!volume->claim_uid || volume->claim_uid == claim->uid) &&
            volume->traits.bytes >= claim->traits.bytes)
            return volume;
        if (!best && !volume->claim_key && volume_suits(volume, claim) && !is_held(holds, volume) &&
            volume_reaches(volume, node))
            best = volume;
    }
    return best;
}

/* What has been settled for the claim already, or else the best for this node. */
static Hold choose_hold(Mirror *mirror, const char *key, const Claim *claim, const KubeNode *node,
                        const GArray *holds)
{
    if (claim->selected_node)
        return (Hold){.claim_key = key, .node = claim->selected_node};
    EACH_ITEM(const Hold, hold, holds)
        if (hold->claim_key == key)
            return *hold;
    const Volume *volume = choose_volume(mirror, key, claim, node, holds);
    return (Hold){.claim_key = key, .volume = volume ? volume->name : NULL, .node = node->name};
}

static Cause check_volume(const Mirror *mirror, const char *name, const KubeNode *node)
{
    const Volume *volume = mirror_find(mirror, KUBE_VOLUME, name);
    if (!volume)
        return CAUSE_CLAIM_LOST;
    return volume_reaches(volume, node) ? CAUSE_NONE : CAUSE_VOLUME_ELSEWHERE;
}

/* A volume for many nodes is expected to reach all that its class allows; otherwise a gang that
 * shares it could never be placed. */
static Cause check_provisioning(const Claim *claim, const StorageClass *class, const Hold *hold,
                                const KubeNode *node)
{
    if (!class->provisioner || !node_terms_match(class->topologies, node))
        return CAUSE_NO_VOLUME;
    bool is_for_many = claim->traits.access_modes & (ACCESS_READ_MANY | ACCESS_WRITE_MANY);
    return is_for_many || hold->node == node->name ? CAUSE_NONE : CAUSE_VOLUME_ELSEWHERE;
}

static Cause plan_claim(Mirror *mirror, const KubePod *pod, const ClaimUse *use,
                        const KubeNode *node, GArray **holds)
{
    const Claim *claim = mirror_find(mirror, KUBE_CLAIM, use->key);
    if (!claim)
        return CAUSE_CLAIM_MISSING;
    if (claim->is_deleted)
        return CAUSE_CLAIM_DELETED;
    if (use->owner_uid && use->owner_uid != claim->owner_uid)
        return CAUSE_CLAIM_FOREIGN;
    if (claim->is_bound)
        return check_volume(mirror, claim->volume, node);
    const StorageClass *class = mirror_find(mirror, KUBE_STORAGE_CLASS, claim->traits.class);
    if (claim->volume || !class || !class->waits_for_pod)
        return CAUSE_CLAIM_UNBOUND;
    Hold hold = choose_hold(mirror, use->key, claim, node, *holds);
    Cause cause = hold.volume ? check_volume(mirror, hold.volume, node)
                              : check_provisioning(claim, class, &hold, node);
    hold.pod_uid = pod->uid;
    if (!cause)
        add_hold(holds, hold);
    return cause;
}

Objection volumes_plan(Mirror *mirror, const KubePod *pod, const KubeNode *node, GArray **holds)
{
    EACH_ITEM(const ClaimUse, use, pod->needs->claims) {
        Cause cause = plan_claim(mirror, pod, use, node, holds);
        if (cause)
            return (Objection){cause, use->key};
    }
    return NO_OBJECTION;
}

static bool has_unbound_claim(const Mirror *mirror, const PodNeeds *needs)
{
    EACH_ITEM(const ClaimUse, use, needs->claims) {
        const Claim *claim = mirror_find(mirror, KUBE_CLAIM, use->key);
        if (claim && !claim->is_bound)
            return true;
    }
    return false;
}

/* Those of the assumed pods and of the trial's arrivals. */
static GArray *earlier_holds(const Question *question)
{
    Mirror *mirror = question->mirror;
    if (question->ever || !has_unbound_claim(mirror, question->constraint->pod->needs))
        return NULL;
    GArray *holds = NULL;
    EACH_ITEM(const Hold, hold, mirror->holds)
        add_hold(&holds, *hold);
    g_autoptr(GArray) arrivals = question_arrivals(question, NO_ID);
    EACH_ITEM(const Neighbour, arrival, arrivals) {
        const KubeNode *node = mirror_host(mirror, arrival->node)->node;
        if (node)
            volumes_plan(mirror, arrival->pod, node, &holds);
    }
    return holds;
}

static bool is_used_by_another(const Question *question, const char *key)
{
    g_autoptr(GArray) arrivals = question_arrivals(question, NO_ID);
    EACH_ITEM(const Neighbour, arrival, arrivals)
        EACH_ITEM(const ClaimUse, use, arrival->pod->needs->claims)
            if (use->key == key)
                return true;
    const GPtrArray *users = g_hash_table_lookup(question->mirror->claim_users, key);
    return question_count_staying(question, users, 1);
}

static Objection check_exclusive_claims(const Question *question)
{
    EACH_ITEM(const ClaimUse, use, question->constraint->pod->needs->claims) {
        const Claim *claim = mirror_find(question->mirror, KUBE_CLAIM, use->key);
        if (!question->ever && claim->traits.access_modes & ACCESS_ONE_POD &&
            is_used_by_another(question, use->key))
            return (Objection){CAUSE_CLAIM_IN_USE, use->key};
    }
    return NO_OBJECTION;
}

static const char *driver_of(const Mirror *mirror, const char *key)
{
    const Claim *claim = mirror_find(mirror, KUBE_CLAIM, key);
    if (!claim)
        return NULL;
    const Volume *volume = mirror_find(mirror, KUBE_VOLUME, claim->volume);
    const StorageClass *class = mirror_find(mirror, KUBE_STORAGE_CLASS, claim->traits.class);
    if (volume)
        return volume->driver;
    return class ? class->provisioner : NULL;
}

/* Returns whether any of them was not in `attached` before. */
static bool attach(const Mirror *mirror, const KubePod *pod, const char *driver,
                   GHashTable *attached)
{
    bool any_new = false;
    EACH_ITEM(const ClaimUse, use, pod->needs->claims)
        if (driver_of(mirror, use->key) == driver && g_hash_table_add(attached, (char *)use->key))
            any_new = true;
    return any_new;
}

static Objection check_attach_limits(const Question *question)
{
    const Mirror *mirror = question->mirror;
    const GArray *limits = mirror_find(mirror, KUBE_CSI_NODE, question->host->name);
    g_autoptr(GArray) neighbours = limits ? question_neighbours(question) : NULL;
    EACH_ITEM(const Amount, limit, limits) {
        g_autoptr(GHashTable) attached = g_hash_table_new(NULL, NULL);
        EACH_ITEM(const Neighbour, neighbour, neighbours)
            attach(mirror, neighbour->pod, limit->resource, attached);
        if (attach(mirror, question->constraint->pod, limit->resource, attached) &&
            g_hash_table_size(attached) > limit->amount)
            return (Objection){CAUSE_ATTACH_LIMIT, limit->resource};
    }
    return NO_OBJECTION;
}

Objection volumes_check(const Question *question)
{
    const KubePod *pod = question->constraint->pod;
    if (!pod->needs->claims)
        return NO_OBJECTION;
    g_autoptr(GArray) holds = earlier_holds(question);
    Objection objection = volumes_plan(question->mirror, pod, question->host->node, &holds);
    if (!objection.cause)
        objection = check_exclusive_claims(question);
    return objection.cause ? objection : check_attach_limits(question);
}
