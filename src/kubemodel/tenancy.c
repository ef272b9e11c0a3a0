/* Who has which device. The claims say so, whoever allocated them; to that we add our grants. */
#include "kubemodel/dra.h"

#include <string.h>

static bool is_pod(const json_t *consumer)
{
    return field_is(consumer, "resource", "pods") && !field_text(consumer, "apiGroup");
}

/* NULL if the pod has gone, or its reservation is about to. */
static const Resident *find_consumer(const Mirror *mirror, const json_t *consumer)
{
    const Resident *resident = mirror_find(mirror, KUBE_POD, field_text(consumer, "uid"));
    if (!resident || kube_pod_has_ended(resident->pod))
        return NULL;
    return resident->was_taken_back && resident->node == NO_ID ? NULL : resident;
}

/* The order of the reservations outlasts a restart, so the charge doesn't move. */
const Resident *tenancy_payer(const Mirror *mirror, const char *key)
{
    const Grant *grant = g_hash_table_lookup(mirror->dra->grants, key);
    if (grant)
        return mirror_find(mirror, KUBE_POD, grant->pod_uid);
    const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, key);
    for (size_t i = 0; claim && i < json_array_size(claim->reserved_for); i++) {
        const Resident *resident = find_consumer(mirror, json_array_get(claim->reserved_for, i));
        if (resident && resident->node != NO_ID)
            return resident;
    }
    const GPtrArray *users = g_hash_table_lookup(mirror->dra->users, key);
    const Resident *oldest = NULL;
    for (guint i = 0; users && i < users->len; i++) {
        const Resident *user = users->pdata[i];
        if (user->node != NO_ID && (!oldest || kube_pod_is_older(user->pod, oldest->pod)))
            oldest = user;
    }
    return oldest;
}

GArray *mirror_claim_payers(const Mirror *mirror, const KubePod *pod)
{
    GArray *jobs = NULL;
    EACH_ITEM(const DeviceClaimUse, use, pod->needs->device_claims) {
        const Resident *payer = use->key ? tenancy_payer(mirror, use->key) : NULL;
        if (payer && payer->job != NO_ID && payer->pod->gpus &&
            strcmp(payer->pod->uid, pod->uid) != 0)
            LIST_ADD(jobs, payer->job, NULL);
    }
    return jobs;
}

/* Whether its devices will be taken back once the pods on nodes have gone. */
static bool ends_with_its_pods(const Mirror *mirror, const DeviceClaim *claim)
{
    for (size_t i = 0; i < json_array_size(claim->reserved_for); i++) {
        const json_t *consumer = json_array_get(claim->reserved_for, i);
        const Resident *resident = find_consumer(mirror, consumer);
        if (!is_pod(consumer) || (resident && resident->node == NO_ID))
            return false;
    }
    return device_claim_is_protected(claim) &&
           (json_array_size(claim->reserved_for) || claim->is_deleted);
}

bool tenancy_is_ending(const Mirror *mirror, const DeviceClaim *claim)
{
    for (size_t i = 0; i < json_array_size(claim->reserved_for); i++)
        if (find_consumer(mirror, json_array_get(claim->reserved_for, i)))
            return false;
    return ends_with_its_pods(mirror, claim);
}

bool tenancy_is_parked(const Mirror *mirror, const char *key)
{
    const GPtrArray *users = g_hash_table_lookup(mirror->dra->users, key);
    for (guint i = 0; users && i < users->len; i++)
        if (!kube_pod_has_ended(((const Resident *)users->pdata[i])->pod))
            return false;
    const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, key);
    return claim && claim->devices && !tenancy_payer(mirror, key) &&
           !ends_with_its_pods(mirror, claim);
}

int64_t mirror_count_parked(const Mirror *mirror, NodeId id, const char *kind, const char **claim)
{
    const GPtrArray *devices = stock_on(mirror->dra->stock, mirror_node_name(mirror, id));
    int64_t count = 0;
    for (guint i = 0; kind && i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        const GPtrArray *keys = g_hash_table_lookup(mirror->dra->holders, device->id);
        if (device->kind == kind && !device->is_tainted && keys && keys->len == 1 &&
            tenancy_is_parked(mirror, keys->pdata[0])) {
            *claim = keys->pdata[0];
            count++;
        }
    }
    return count;
}

/* A victim's claim outlasts it for a moment. If its devices counted as taken then, the owner that
 * waits for them would look for another victim. The pods that share a claim leave with its payer.
 */
Availability tenancy_availability(const Question *question, const char *id)
{
    const Mirror *mirror = question->mirror;
    const GPtrArray *keys = g_hash_table_lookup(mirror->dra->holders, id);
    for (guint i = 0; keys && i < keys->len; i++) {
        const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, keys->pdata[i]);
        const Resident *payer = tenancy_payer(mirror, keys->pdata[i]);
        if ((payer && question_stays(question, payer)) ||
            (claim->is_allocated && !ends_with_its_pods(mirror, claim)))
            return DEVICE_TAKEN;
    }
    return keys ? DEVICE_SOON_FREE : DEVICE_FREE;
}

static const DeviceClass *find_class(const void *mirror, const char *name)
{
    return mirror_find(mirror, KUBE_DEVICE_CLASS, name);
}

GArray *tenancy_allocate(const Question *question, const Applicant *applicants, size_t count)
{
    const GPtrArray *devices = stock_on(question->mirror->dra->stock, question->host->name);
    g_autofree Availability *availability =
        question->ever ? NULL : g_new(Availability, devices->len);
    for (guint i = 0; availability && i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        availability[i] = device->is_tainted || device->is_in_flux
                              ? DEVICE_TAKEN
                              : tenancy_availability(question, device->id);
    }
    return allocate(&(Shelf){devices, availability, find_class, question->mirror}, applicants,
                    count);
}
