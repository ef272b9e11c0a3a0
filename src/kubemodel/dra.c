#include "kubemodel/dra.h"

#include <string.h>

#include "kubemodel/hosts.h"

static GHashTable *table_of(GDestroyNotify destroy_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_value);
}

Dra *dra_create(void)
{
    Dra *dra = g_new(Dra, 1);
    *dra = (Dra){
        .stock = stock_create(),
        .holders = bags_create(),
        .users = bags_create(),
        .grants = table_of((GDestroyNotify)grant_destroy),
        .claimants = table_of(NULL),
        .wavering = table_of(NULL),
        .stale = table_of(NULL),
        .offers = {table_of((GDestroyNotify)offer_destroy),
                   table_of((GDestroyNotify)offer_destroy)},
    };
    return dra;
}

static void release_holders(void *id G_GNUC_UNUSED, void *keys, void *context G_GNUC_UNUSED)
{
    g_ptr_array_set_free_func(keys, (GDestroyNotify)g_ref_string_release);
}

void dra_destroy(Dra *dra)
{
    g_hash_table_foreach(dra->holders, release_holders, NULL);
    GHashTable *tables[] = {dra->holders,  dra->users, dra->grants,    dra->claimants,
                            dra->wavering, dra->stale, dra->offers[0], dra->offers[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    stock_destroy(dra->stock);
    list_destroy(dra->unsettled);
    g_free(dra);
}

/* ---- What to work out again ---- */

static void note_use_changed(Dra *dra)
{
    g_hash_table_remove_all(dra->offers[true]);
    dra->wavering_are_stale = true;
}

void dra_reconsider(Mirror *mirror)
{
    note_use_changed(mirror->dra);
    g_hash_table_remove_all(mirror->dra->offers[false]);
    mirror->dra->all_are_stale = true;
}

static void mark_stale(void *uid, void *value G_GNUC_UNUSED, void *stale)
{
    g_hash_table_add(stale, g_strdup(uid));
}

static void mark_users_stale(Dra *dra, const char *key)
{
    const GPtrArray *users = g_hash_table_lookup(dra->users, key);
    for (guint i = 0; users && i < users->len; i++)
        g_hash_table_add(dra->stale, g_strdup(((const Resident *)users->pdata[i])->pod->uid));
}

GPtrArray *mirror_take_revised_pods(Mirror *mirror)
{
    Dra *dra = mirror->dra;
    grants_settle(mirror);
    if (dra->all_are_stale || dra->wavering_are_stale)
        g_hash_table_foreach(dra->all_are_stale ? dra->claimants : dra->wavering, mark_stale,
                             dra->stale);
    dra->all_are_stale = dra->wavering_are_stale = false;
    GPtrArray *pods = g_ptr_array_new_with_free_func((GDestroyNotify)kube_pod_unref);
    GHashTableIter stale;
    g_hash_table_iter_init(&stale, dra->stale);
    for (void *uid; g_hash_table_iter_next(&stale, &uid, NULL); g_hash_table_iter_remove(&stale)) {
        Resident *resident = mirror_find(mirror, KUBE_POD, uid);
        if (!resident)
            continue;
        asks_resolve(mirror, resident, resident->pod);
        g_ptr_array_add(pods, kube_pod_ref(resident->pod));
    }
    return pods;
}

const char *mirror_pod_held_kind(const KubePod *pod)
{
    return pod->devices ? pod->devices->kind : NULL;
}

const GArray *mirror_pod_counts(const KubePod *pod)
{
    const GArray *counts = pod->devices && !pod->problem ? pod->devices->counts : NULL;
    return counts && counts->len > 1 ? counts : NULL;
}

const KubePod *mirror_choose_count(Mirror *mirror, const char *uid, int64_t gpus)
{
    Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    const GArray *counts = resident ? mirror_pod_counts(resident->pod) : NULL;
    bool can = false;
    EACH_ITEM(const PodCount, count, counts)
        can |= count->gpus == gpus;
    if (!can)
        return NULL;
    resident->has_count = true;
    resident->count = gpus;
    if (resident->pod->gpus == gpus)
        return NULL;
    asks_resolve(mirror, resident, resident->pod);
    return resident->pod;
}

/* ---- Nodes and slices ---- */

static void count_gpus(const Mirror *mirror, KubeNode *node)
{
    g_array_unref(node->gpus);
    node->gpus = stock_gpus(mirror->dra->stock, node);
}

void dra_replace_node(Mirror *mirror, const KubeNode *old, KubeNode *node, bool differs)
{
    if (!stock_on(mirror->dra->stock, (node ? node : old)->name)->len)
        return;
    if (node)
        count_gpus(mirror, node);
    if (!old || !node || differs || !kube_node_same_inventory(old, node))
        dra_reconsider(mirror);
}

void dra_replace_slice(Mirror *mirror, const Slice *old, const Slice *slice)
{
    g_autoptr(GArray) names = NULL;
    stock_replace_slice(mirror->dra->stock, old, slice, &names);
    EACH_ITEM(const char *, name, names) {
        KubeNode *node = mirror_find(mirror, KUBE_NODE, *name);
        if (!node)
            continue;
        KubeNode before = *node;
        g_autoptr(GArray) gpus = g_array_ref(node->gpus);
        before.gpus = gpus;
        count_gpus(mirror, node);
        hosts_replace_node(mirror, &before, node);
    }
    dra_reconsider(mirror);
}

/* ---- Claims and their pods ---- */

void dra_hold(Dra *dra, const char *key, const GArray *devices, int change)
{
    EACH_ITEM(const char *, id, devices) {
        const char *interned = intern(key);
        if (change > 0) {
            bags_add(dra->holders, *id, interned);
            continue;
        }
        bags_remove(dra->holders, *id, interned);
        intern_release(interned); /* the bag's */
        intern_release(interned);
    }
    if (devices)
        note_use_changed(dra);
}

static void note_if_parked(Mirror *mirror, const char *key)
{
    if (!key || !tenancy_is_parked(mirror, key))
        return;
    const DeviceClaim *claim = mirror_find(mirror, KUBE_DEVICE_CLAIM, key);
    EACH_ITEM(const char *, id, claim->devices) {
        const Device *device = stock_find(mirror->dra->stock, *id);
        if (device && device->kind)
            hosts_note_inventory(mirror, device->node);
    }
}

void dra_replace_claim(Mirror *mirror, const char *key, const DeviceClaim *old,
                       const DeviceClaim *claim)
{
    Dra *dra = mirror->dra;
    if (!claim || claim->is_allocated || (old && old->uid != claim->uid))
        grants_drop(dra, key);
    dra_hold(dra, key, old ? old->devices : NULL, -1);
    dra_hold(dra, key, claim ? claim->devices : NULL, +1);
    mark_users_stale(dra, key);
    note_if_parked(mirror, key);
}

static void note_moved(Dra *dra, const KubePod *pod, bool is_assumed)
{
    EACH_ITEM(const DeviceClaimUse, use, pod->needs->device_claims) {
        const Grant *grant = use->key ? g_hash_table_lookup(dra->grants, use->key) : NULL;
        if (grant && !is_assumed && strcmp(grant->pod_uid, pod->uid) == 0)
            grants_drop(dra, use->key);
        if (use->key)
            mark_users_stale(dra, use->key);
    }
}

/* To the other pods of its claims. */
static bool stands_alike(const Resident *a, const Resident *b)
{
    return a && b && a->node == b->node && a->pod->node_name == b->pod->node_name &&
           a->pod->gate == b->pod->gate && a->pod->deleted_at == b->pod->deleted_at &&
           kube_pod_has_ended(a->pod) == kube_pod_has_ended(b->pod);
}

static void enlist(Dra *dra, const Resident *resident, bool adds)
{
    const KubePod *pod = resident->pod;
    EACH_ITEM(const DeviceClaimUse, use, pod->needs->device_claims)
        if (use->key)
            (adds ? bags_add : bags_remove)(dra->users, use->key, resident);
    if (adds) {
        g_hash_table_add(dra->claimants, g_strdup(pod->uid));
    } else {
        g_hash_table_remove(dra->claimants, pod->uid);
        g_hash_table_remove(dra->wavering, pod->uid);
    }
}

void dra_replace_resident(Mirror *mirror, Resident *old, Resident *resident)
{
    const KubePod *pod = resident ? resident->pod : old->pod;
    if (!pod->needs->device_claims && !(old && old->pod->needs->device_claims))
        return;
    if (old)
        enlist(mirror->dra, old, false);
    if (resident)
        enlist(mirror->dra, resident, true);
    if (!stands_alike(old, resident))
        note_moved(mirror->dra, pod, resident && resident->node != NO_ID);
    if (resident)
        asks_resolve(mirror, resident, old ? old->pod : NULL);
    /* A claim that is reserved for it may now be ending, wherever the pod was. */
    if (!resident || kube_pod_has_ended(resident->pod)) {
        note_use_changed(mirror->dra);
        mirror_touch(mirror);
        EACH_ITEM(const DeviceClaimUse, use, (resident ? resident : old)->pod->needs->device_claims)
            note_if_parked(mirror, use->key);
    }
}

void dra_note_assumed(Mirror *mirror, const Resident *resident)
{
    if (!resident->pod->needs->device_claims)
        return;
    note_moved(mirror->dra, resident->pod, false);
    if (resident->node != NO_ID)
        list_add_text(&mirror->dra->unsettled, resident->pod->uid);
}
