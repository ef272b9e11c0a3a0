/* From the decision to place a pod until its claims are allocated and reserved for it.
 *
 * The API server accepts one device in two claims, and a write may land long after we gave up on
 * it. So a pod is bound only once the watch shows its claim's allocation, and no other claim with
 * any of those devices: by then the watch has shown every allocation that was written earlier. */
#include "kubemodel/dra.h"

#include <string.h>

#include "kubemodel/gpus.h"
#include "kubemodel/node_terms.h"

void grant_destroy(Grant *grant)
{
    g_free(grant->pod_uid);
    list_destroy(grant->devices);
    json_decref(grant->allocation);
    g_free(grant);
}

void grants_drop(Dra *dra, const char *key)
{
    const Grant *grant = g_hash_table_lookup(dra->grants, key);
    if (!grant)
        return;
    dra_hold(dra, key, grant->devices, -1);
    g_hash_table_remove(dra->grants, key);
}

/* ---- Setting devices aside ---- */

void mirror_choose_gpus(Mirror *mirror, const char *uid, int32_t position)
{
    Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    if (resident)
        resident->gpu = position;
}

static void add_grants(Mirror *mirror, const Resident *resident, const GArray *picks, guint index)
{
    const DeviceAsk *ask = resident->pod->devices;
    for (guint i = 0; i < ask->specs->len; i++) {
        const char *key = g_array_index(ask->keys, const char *, i);
        const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, key);
        if (!claim || claim->is_allocated || g_hash_table_contains(mirror->dra->grants, key))
            continue;
        Grant *grant = g_new(Grant, 1);
        *grant = (Grant){g_strdup(resident->pod->uid), resident->node, NULL,
                         allocation_write(picks, index, i, ask->specs->pdata[i],
                                          mirror_node_name(mirror, resident->node))};
        EACH_ITEM(const Pick, pick, picks)
            if (pick->applicant == index && pick->spec == i)
                list_add_text(&grant->devices, pick->device->id);
        g_hash_table_insert(mirror->dra->grants, g_strdup(key), grant);
        dra_hold(mirror->dra, key, grant->devices, +1);
    }
}

/* The residents are on one node. */
static bool grant_together(Mirror *mirror, Resident *const *residents, guint count)
{
    Question question = {mirror, .host = mirror_host(mirror, residents[0]->node)};
    if (!question.host->node)
        return false;
    g_autofree Applicant *applicants = g_new(Applicant, count);
    for (guint i = 0; i < count; i++) {
        const DeviceAsk *ask = residents[i]->pod->devices;
        const KubeGpus *group = gpus_at(question.host->node->gpus, residents[i]->gpu);
        applicants[i] = (Applicant){ask->specs, group && ask->gpus ? group->kind : NULL, ask->gpus};
    }
    g_autoptr(GArray) picks = tenancy_allocate(&question, applicants, count);
    for (guint i = 0; picks && i < count; i++)
        add_grants(mirror, residents[i], picks, i);
    return picks;
}

static int compare_nodes(const void *a, const void *b)
{
    return (*(Resident *const *)a)->node - (*(Resident *const *)b)->node;
}

/* Those of a node go together, as the filter saw them: one by one, the first might take the only
 * device that suits the second. */
void grants_settle(Mirror *mirror)
{
    if (!mirror->dra->unsettled)
        return;
    g_autoptr(GArray) uids = g_steal_pointer(&mirror->dra->unsettled);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    EACH_ITEM(const char *, uid, uids) {
        Resident *resident = mirror_find(mirror, KUBE_POD, *uid);
        if (resident && resident->node != NO_ID && !resident->pod->problem)
            g_ptr_array_add(all, resident);
    }
    g_ptr_array_sort(all, compare_nodes);
    Resident *const *residents = (Resident *const *)all->pdata;
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && residents[end]->node == residents[first]->node)
            end++;
        if (!grant_together(mirror, residents + first, end - first))
            for (guint i = first; i < end; i++)
                grant_together(mirror, residents + i, 1);
    }
}

/* ---- Writes. Each is refused if the claim has changed since we saw it. ---- */

void device_step_clear(DeviceStep *step)
{
    g_free(step->path);
    json_decref(step->patch);
}

/* Takes `content` over: the claim's status, or else its finalizers. */
static DeviceStep write_claim(const DeviceClaim *claim, json_t *content)
{
    bool is_status = json_is_object(content);
    return (DeviceStep){
        .path = g_strdup_printf(DRA_API "namespaces/%s/resourceclaims/%s%s", claim->namespace,
                                claim->name, is_status ? "/status" : ""),
        .patch = json_pack("{s{ss* so*} so*}", "metadata", "resourceVersion",
                           claim->resource_version, "finalizers", is_status ? NULL : content,
                           "status", is_status ? content : NULL),
        .version = claim->resource_version,
    };
}

static DeviceStep protect(const DeviceClaim *claim)
{
    json_t *finalizers = json_array();
    EACH_ITEM(const char *, finalizer, claim->finalizers)
        json_array_append_new(finalizers, json_string(*finalizer));
    json_array_append_new(finalizers, json_string(CLAIM_FINALIZER));
    DeviceStep step = write_claim(claim, finalizers);
    if (claim->spec->config && claim->resource_version) {
        g_clear_pointer(&step.patch, json_decref);
        step.finalizer = CLAIM_FINALIZER;
    }
    return step;
}

static json_t *other_consumers(const DeviceClaim *claim, const char *uid)
{
    json_t *others = json_array();
    size_t i;
    json_t *consumer;
    json_array_foreach(claim->reserved_for, i, consumer)
        if (!field_is(consumer, "uid", uid))
            json_array_append(others, consumer);
    return others;
}

/* `allocation` is NULL if it has one. */
static DeviceStep reserve(const DeviceClaim *claim, const KubePod *pod, json_t *allocation)
{
    json_t *consumers = other_consumers(claim, pod->uid);
    json_array_append_new(
        consumers, json_pack("{ss ss ss}", "resource", "pods", "name", pod->name, "uid", pod->uid));
    return write_claim(claim,
                       json_pack("{sO* so}", "allocation", allocation, "reservedFor", consumers));
}

DeviceStep mirror_device_release(const Mirror *mirror, const KubePod *pod)
{
    EACH_ITEM(const DeviceClaimUse, use, pod->needs->device_claims) {
        const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, use->key);
        if (!claim || !device_claim_is_reserved_for(claim, pod->uid))
            continue;
        json_t *others = other_consumers(claim, pod->uid);
        bool deallocates = !json_array_size(others) && device_claim_is_protected(claim);
        return write_claim(claim, deallocates ? json_pack("{so sn sn}", "reservedFor", others,
                                                          "allocation", "devices")
                                              : json_pack("{so}", "reservedFor", others));
    }
    return (DeviceStep){.is_ready = true};
}

/* ---- The next step ---- */

static DeviceStep lost(const char *why)
{
    return (DeviceStep){.lost = why};
}

static DeviceStep check_devices(const Mirror *mirror, const char *key, const GArray *ids)
{
    DeviceStep step = {.is_ready = true};
    EACH_ITEM(const char *, id, ids) {
        if (!stock_find(mirror->dra->stock, *id))
            return lost("one of its devices has gone");
        const GPtrArray *holders = g_hash_table_lookup(mirror->dra->holders, *id);
        for (guint i = 0; i < holders->len; i++) {
            const DeviceClaim *other = mirror_find(mirror, KUBE_DEVICE_CLAIM, holders->pdata[i]);
            if (holders->pdata[i] == key || !other->is_allocated)
                continue;
            if (!tenancy_is_ending(mirror, other) || tenancy_payer(mirror, holders->pdata[i]))
                return lost("another claim has been given one of its devices");
            step.is_ready = false;
        }
    }
    return step;
}

static DeviceStep step_for_claim(const Mirror *mirror, const Resident *resident, const char *key)
{
    const KubePod *pod = resident->pod;
    const KubeNode *node = mirror_host(mirror, resident->node)->node;
    const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, key);
    if (!node || !claim || claim->is_deleted)
        return lost("its node or one of its ResourceClaims has gone");
    const Grant *grant = g_hash_table_lookup(mirror->dra->grants, key);
    if (claim->is_allocated ? !node_terms_match(claim->nodes, node)
                            : !grant || grant->node != resident->node)
        return lost("the devices for one of its ResourceClaims are no longer to be had there");
    DeviceStep step = check_devices(mirror, key, grant ? grant->devices : claim->devices);
    if (!step.is_ready || device_claim_is_reserved_for(claim, pod->uid))
        return step;
    if (!grant)
        return reserve(claim, pod, NULL);
    if (strcmp(grant->pod_uid, pod->uid) != 0)
        return (DeviceStep){0};
    return device_claim_is_protected(claim) ? reserve(claim, pod, grant->allocation)
                                            : protect(claim);
}

/* A gang's pod may share claims that had no devices yet when it was queued. */
static bool has_mixed_gpus(const Mirror *mirror, const KubePod *pod)
{
    const char *kind = pod->as_written->gpus ? pod->as_written->gpu_resource : NULL;
    EACH_ITEM(const DeviceClaimUse, use, pod->needs->device_claims) {
        const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, use->key);
        const GArray *ids = claim ? claim->devices : NULL;
        EACH_ITEM(const char *, id, ids) {
            const Device *device = stock_find(mirror->dra->stock, *id);
            if (!device || !device->kind)
                continue;
            if (kind && kind != device->kind)
                return true;
            kind = device->kind;
        }
    }
    return false;
}

DeviceStep mirror_device_step(Mirror *mirror, const KubePod *pod)
{
    if (!pod->needs->device_claims)
        return (DeviceStep){.is_ready = true};
    grants_settle(mirror);
    const Resident *resident = mirror_find(mirror, KUBE_POD, pod->uid);
    if (!resident || resident->node == NO_ID)
        return lost("it has gone");
    g_autoptr(GArray) neighbours =
        question_neighbours(&(Question){mirror, .host = mirror_host(mirror, resident->node)});
    if (devices_have_rival(neighbours, resident->pod->devices->driver))
        return lost("a pod with a device plugin's GPUs has come to its node");
    if (has_mixed_gpus(mirror, resident->pod))
        return lost("its claims hold GPUs of more than one model");
    DeviceStep next = {.is_ready = true};
    EACH_ITEM(const DeviceClaimUse, use, resident->pod->needs->device_claims) {
        DeviceStep step = step_for_claim(mirror, resident, use->key);
        bool comes_first = step.lost || (!step.is_ready && !next.path && !next.lost);
        device_step_clear(comes_first ? &next : &step);
        if (comes_first)
            next = step;
    }
    return next;
}
