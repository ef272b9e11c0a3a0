/* Works out from a pod's claims how many GPUs it is charged for, and of which kinds. Those of a
 * claim that several pods share are charged to one of them. */
#include "kubemodel/dra.h"

#include <inttypes.h>
#include <string.h>

#define UNSUPPORTED "unsupported-field"
#define NOT_READY "device-claim"

typedef struct {
    Mirror *mirror;
    const Resident *resident;
    bool is_waiting;
    DeviceAsk *ask;
    PodClaims claims;
    char *problem;
    bool shares; /* GPUs that another pod is charged for */
} Reading;

/* The first cause stands. */
G_GNUC_PRINTF(3, 4) static void hold(Reading *reading, const char *code, const char *format, ...)
{
    if (reading->problem || !reading->is_waiting)
        return;
    va_list arguments;
    va_start(arguments, format);
    reading->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reading->claims.problem_code = code;
}

static void clear_tie(void *tie)
{
    intern_release(((Tie *)tie)->key);
}

static void add_tie(Reading *reading, const char *key, TieKind kind)
{
    Tie tie = {intern(key), kind};
    LIST_ADD(reading->ask->ties, tie, clear_tie);
}

/* `name` is a device's id or kind. */
static void note_driver(DeviceAsk *ask, const char *name)
{
    if (!ask->driver && driver_is_for_gpus(name))
        ask->driver = g_strndup(name, strcspn(name, "/"));
}

/* A job's GPUs are in one pool. That goes for those it shares too, as their charge may pass to it.
 * If another scheduler has mixed them, the first kind is charged. */
static void count_devices(Reading *reading, const GArray *ids, bool pays)
{
    PodClaims *claims = &reading->claims;
    EACH_ITEM(const char *, id, ids) {
        const Device *device = stock_find(reading->mirror->dra->stock, *id);
        note_driver(reading->ask, *id);
        if (!device)
            hold(reading, NOT_READY, "the device %s of its claim is in no ResourceSlice", *id);
        reading->shares |= !pays && driver_is_for_gpus(*id);
        if (!device || !device->kind)
            continue;
        if (reading->ask->kind && reading->ask->kind != device->kind)
            hold(reading, UNSUPPORTED, "its claims hold GPUs of more than one model");
        if (!reading->ask->kind)
            reading->ask->kind = intern(device->kind);
        if (pays && (!claims->gpus || claims->resource == device->kind)) {
            claims->resource = device->kind;
            claims->gpus++;
        }
    }
}

/* ---- One claim of a waiting pod ---- */

/* Of the pods that wait for it, this one is to be the first. `others` says if there are more. */
static bool is_first(const Reading *reading, const char *key, bool *others)
{
    const KubePod *pod = reading->resident->pod;
    const GPtrArray *users = g_hash_table_lookup(reading->mirror->dra->users, key);
    *others = users->len > 1;
    for (guint i = 0; i < users->len; i++) {
        const KubePod *other = ((const Resident *)users->pdata[i])->pod;
        if (!other->node_name && !other->gate && other->deleted_at >= NEVER &&
            !kube_pod_has_ended(other) && other->scheduler_name == pod->scheduler_name &&
            kube_pod_is_older(other, pod))
            return false;
    }
    return true;
}

static bool is_reserved_for_pods(const DeviceClaim *claim)
{
    for (size_t i = 0; i < json_array_size(claim->reserved_for); i++)
        if (field_is(json_array_get(claim->reserved_for, i), "resource", "pods"))
            return true;
    return false;
}

static void check_claim(Reading *reading, const DeviceClaimUse *use, const DeviceClaim *claim,
                        const Resident *payer)
{
    const char *uid = reading->resident->pod->uid;
    bool is_in_use = payer && payer->pod->node_name && payer->pod->deleted_at >= NEVER;
    if (claim->is_deleted)
        hold(reading, NOT_READY, "its ResourceClaim %s is being deleted", claim->name);
    else if (use->template && g_strcmp0(claim->owner_uid, uid) != 0)
        hold(reading, NOT_READY, "the ResourceClaim %s was not made for this pod", claim->name);
    else if (claim->spec->problem)
        hold(reading, UNSUPPORTED, "in its ResourceClaim %s, gpuaas can't evaluate %s", claim->name,
             claim->spec->problem);
    else if (device_claim_is_reserved_for(claim, uid))
        hold(reading, NOT_READY,
             "its ResourceClaim %s must first give back the devices of a placement that was given "
             "up",
             claim->name);
    else if (!(is_in_use && claim->is_allocated) && (payer || is_reserved_for_pods(claim)))
        hold(reading, NOT_READY, "another pod of its ResourceClaim %s is starting or stopping",
             claim->name);
}

static void read_awaited(Reading *reading, const DeviceClaimUse *use, const DeviceClaim *claim)
{
    const Resident *payer = tenancy_payer(reading->mirror, use->key);
    check_claim(reading, use, claim, payer);
    bool is_shared = false;
    bool pays = !payer && is_first(reading, use->key, &is_shared);
    if (!payer && !pays)
        add_tie(reading, use->key, TIE_SECOND);
    else if (is_shared)
        add_tie(reading, use->key, TIE_FIRST);
    if (claim->is_allocated) {
        add_tie(reading, use->key, TIE_PLACED);
        count_devices(reading, claim->devices, pays);
    } else if (pays) {
        g_ptr_array_add(reading->ask->specs, claim_spec_ref(claim->spec));
        list_add_text(&reading->ask->keys, use->key);
    }
}

static void read_use(Reading *reading, const DeviceClaimUse *use)
{
    const Mirror *mirror = reading->mirror;
    const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, use->key);
    if (!use->key) {
        hold(reading, NOT_READY,
             "no claim has been made for it from the ResourceClaimTemplate %s; if this lasts, "
             "check that the template exists",
             use->template ? use->template : "that it doesn't name");
    } else if (!claim) {
        hold(reading, NOT_READY, "its ResourceClaim %s doesn't exist%s", strchr(use->key, '/') + 1,
             stock_is_empty(mirror->dra->stock) ? ", or gpuaas can't read resource.k8s.io/v1" : "");
    } else if (reading->is_waiting) {
        read_awaited(reading, use, claim);
    } else {
        const Grant *grant = g_hash_table_lookup(mirror->dra->grants, use->key);
        count_devices(reading, grant ? grant->devices : claim->devices,
                      tenancy_payer(mirror, use->key) == reading->resident);
    }
}

/* ---- The whole pod ---- */

static void clear_count(void *count)
{
    intern_release(((PodCount *)count)->resource);
}

/* Returns NULL if it has none of the kind that the pod is tied to. */
static const PodCount *add_count(Reading *reading, const Lot *lot)
{
    g_autoptr(GString) kinds = g_string_new(lot->gpus ? NULL : reading->claims.resource);
    EACH_ITEM(const char *, kind, lot->kinds)
        if (!reading->ask->kind || *kind == reading->ask->kind)
            g_string_append_printf(kinds, "%s%s", kinds->len ? "|" : "", *kind);
    if (lot->gpus && !kinds->len)
        return NULL;
    PodCount count = {reading->claims.gpus + lot->gpus, kinds->len ? intern(kinds->str) : NULL,
                      lot->free_nodes};
    LIST_ADD(reading->ask->counts, count, clear_count);
    return &g_array_index(reading->ask->counts, PodCount, reading->ask->counts->len - 1);
}

static void add_offer(Reading *reading)
{
    const Resident *resident = reading->resident;
    const Offer *offer = offers_find(reading->mirror, resident->pod, reading->ask->specs);
    if (offer->problem)
        hold(reading, offer->lacks_devices ? NO_SUCH_DEVICE : UNSUPPORTED, "%s", offer->problem);
    const Lot *chosen = NULL;
    const char *resource = NULL;
    EACH_ITEM(const Lot, lot, offer->lots) {
        const PodCount *count = add_count(reading, lot);
        if (count && (!chosen || (resident->has_count && count->gpus == resident->count))) {
            chosen = lot;
            resource = count->resource;
        }
    }
    if (!chosen) {
        hold(reading, UNSUPPORTED, "its claims ask for GPUs of more than one model");
        return;
    }
    note_driver(reading->ask, resource);
    reading->ask->gpus = chosen->gpus;
    reading->claims.gpus += chosen->gpus;
    reading->claims.resource = resource;
    reading->claims.is_ranked = chosen->is_ranked;
}

static char *sign(const DeviceAsk *ask, const PodClaims *claims)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "\ndevices %" PRId64 " %s %s", ask->gpus, ask->driver ? ask->driver : "",
                    claims->resource ? claims->resource : "");
    for (guint i = 0; i < ask->specs->len; i++)
        g_string_append_printf(text, " %s", ((const ClaimSpec *)ask->specs->pdata[i])->digest);
    EACH_ITEM(const Tie, tie, ask->ties)
        g_string_append_printf(text, "\ntie %s %d", tie->key, tie->kind);
    return g_string_free(text, false);
}

void device_ask_destroy(DeviceAsk *ask)
{
    g_ptr_array_unref(ask->specs);
    list_destroy(ask->keys);
    list_destroy(ask->counts);
    list_destroy(ask->ties);
    g_free(ask->driver);
    intern_release(ask->kind);
    g_free(ask->signature);
    g_free(ask);
}

/* A bound pod has its GPUs until it is seen to end, though the watch may first show its claim
 * deallocated, or a driver that restarts may withdraw its slices. */
static void keep_charge(Reading *reading, const KubePod *before)
{
    if (reading->claims.gpus || reading->shares || !before || !before->node_name ||
        !before->devices)
        return;
    reading->claims.gpus = before->gpus;
    reading->claims.resource = before->gpu_resource;
    note_driver(reading->ask, before->devices->driver);
}

void asks_resolve(Mirror *mirror, Resident *resident, const KubePod *before)
{
    KubePod *old = resident->pod;
    const KubePod *written = old->as_written ? old->as_written : old;
    DeviceAsk *ask = g_new0(DeviceAsk, 1);
    ask->specs = g_ptr_array_new_with_free_func((GDestroyNotify)claim_spec_unref);
    bool is_waiting = resident->node == NO_ID && !old->node_name && !kube_pod_has_ended(old);
    Reading reading = {mirror, resident, is_waiting, ask, {.ask = ask}};
    g_hash_table_remove(mirror->dra->wavering, old->uid);
    EACH_ITEM(const DeviceClaimUse, use, old->needs->device_claims)
        read_use(&reading, use);
    keep_charge(&reading, before);
    if (ask->specs->len && !reading.problem)
        add_offer(&reading);
    if (written->gpus && ask->driver)
        hold(&reading, UNSUPPORTED, "it asks for GPUs both as %s and by a claim; use one way",
             written->gpu_resource);
    ask->signature = sign(ask, &reading.claims);
    reading.claims.problem = reading.problem;
    resident->pod = kube_pod_with_claims(written, &reading.claims);
    g_free(reading.problem);
    kube_pod_unref(old);
}
