#include "kubemodel/hosts.h"

#include "kubemodel/constraints.h"
#include "kubemodel/dra.h"
#include "kubemodel/volumes.h"

/* More than any node has, yet millions of pods' worth can be added up. */
#define MOST_LOAD_PER_POD ((int64_t)1 << 40)

static void destroy_host(void *item)
{
    Host *host = item;
    intern_release(host->name);
    g_ptr_array_unref(host->residents);
    g_free(host);
}

void hosts_init(Mirror *mirror)
{
    mirror->hosts = g_ptr_array_new_with_free_func(destroy_host);
    mirror->hosts_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    mirror->repellers = g_hash_table_new(NULL, NULL);
    mirror->claim_users = bags_create();
    mirror->changed_hosts = g_array_new(false, false, sizeof(Host *));
    mirror->inventories = g_array_new(false, false, sizeof(NodeId));
    mirror->loads = g_array_new(false, false, sizeof(NodeId));
}

void hosts_clear(Mirror *mirror)
{
    g_ptr_array_unref(mirror->hosts);
    g_hash_table_unref(mirror->hosts_by_name);
    g_hash_table_unref(mirror->repellers);
    g_hash_table_unref(mirror->claim_users);
    g_array_unref(mirror->changed_hosts);
    g_array_unref(mirror->inventories);
    g_array_unref(mirror->loads);
}

/* ---- Changes ---- */

static void flag_host(Mirror *mirror, Host *host, bool *flag)
{
    if (!host->inventory_changed && !host->load_changed)
        g_array_append_val(mirror->changed_hosts, host);
    *flag = true;
}

void hosts_note_inventory(Mirror *mirror, const char *name)
{
    Host *host = g_hash_table_lookup(mirror->hosts_by_name, name);
    if (host)
        flag_host(mirror, host, &host->inventory_changed);
}

MirrorChanges mirror_take_changes(Mirror *mirror)
{
    MirrorChanges changes = mirror->changes;
    mirror->changes = (MirrorChanges){0};
    changes.keys = constraints_take_stale(mirror->constraints);
    changes.inventories = g_array_set_size(mirror->inventories, 0);
    changes.loads = g_array_set_size(mirror->loads, 0);
    EACH_ITEM(Host *, each, mirror->changed_hosts) {
        Host *host = *each;
        if (host->inventory_changed)
            g_array_append_val(mirror->inventories, host->id);
        if (host->load_changed)
            g_array_append_val(mirror->loads, host->id);
        host->inventory_changed = host->load_changed = false;
    }
    g_array_set_size(mirror->changed_hosts, 0);
    return changes;
}

/* ---- Nodes ---- */

static Host *host_named(Mirror *mirror, const char *name)
{
    Host *host = g_hash_table_lookup(mirror->hosts_by_name, name);
    if (host)
        return host;
    host = g_new(Host, 1);
    *host = (Host){(NodeId)mirror->hosts->len, intern(name), .residents = g_ptr_array_new()};
    g_ptr_array_add(mirror->hosts, host);
    g_hash_table_insert(mirror->hosts_by_name, (char *)host->name, host);
    flag_host(mirror, host, &host->inventory_changed);
    return host;
}

void hosts_replace_node(Mirror *mirror, const KubeNode *old, const KubeNode *node)
{
    Host *host = host_named(mirror, (node ? node : old)->name);
    bool is_ours =
        node && (!mirror->confinement || selector_matches(mirror->confinement, node->labels));
    if (is_ours != host->is_ours || (is_ours && old && !kube_node_same_inventory(old, node))) {
        flag_host(mirror, host, &host->inventory_changed);
        mirror_touch(mirror);
    } else if (is_ours && old && !labels_equal(old->labels, node->labels)) {
        flag_host(mirror, host, &host->inventory_changed);
    }
    host->node = node;
    host->is_ours = is_ours;
}

size_t mirror_node_count(const Mirror *mirror)
{
    return mirror->hosts->len;
}

NodeId mirror_find_node(const Mirror *mirror, const char *name)
{
    const Host *host = name ? g_hash_table_lookup(mirror->hosts_by_name, name) : NULL;
    return host ? host->id : NO_ID;
}

const char *mirror_node_name(const Mirror *mirror, NodeId id)
{
    return mirror_host(mirror, id)->name;
}

const KubeNode *mirror_node(const Mirror *mirror, NodeId id)
{
    const Host *host = mirror_host(mirror, id);
    return host->is_ours ? host->node : NULL;
}

Resources mirror_node_load(const Mirror *mirror, NodeId id)
{
    return mirror_host(mirror, id)->load;
}

/* ---- Pods ---- */

Resident *resident_create(KubePod *pod)
{
    return g_memdup2(&(Resident){pod, NO_ID, NO_ID, NO_ID}, sizeof(Resident));
}

void resident_destroy(Resident *resident)
{
    if (resident)
        kube_pod_unref(resident->pod);
    g_free(resident);
}

static Resources load_of(const Resident *resident)
{
    if (!resident || resident->node == NO_ID || resident->job != NO_ID)
        return (Resources){0};
    const KubePod *pod = resident->pod;
    return (Resources){0, MIN(pod->cpu_milli, MOST_LOAD_PER_POD), pod->memory_mib};
}

static void add_load(Mirror *mirror, NodeId node, int64_t cpu_milli, int64_t memory_mib)
{
    if (!cpu_milli && !memory_mib)
        return;
    Host *host = mirror_host(mirror, node);
    host->load.cpu_milli += cpu_milli;
    host->load.memory_mib += memory_mib;
    flag_host(mirror, host, &host->load_changed);
}

static void move_load(Mirror *mirror, const Resident *from, const Resident *to)
{
    Resources before = load_of(from);
    Resources after = load_of(to);
    if (from->node == to->node) {
        add_load(mirror, to->node, after.cpu_milli - before.cpu_milli,
                 after.memory_mib - before.memory_mib);
        return;
    }
    add_load(mirror, from->node, -before.cpu_milli, -before.memory_mib);
    add_load(mirror, to->node, after.cpu_milli, after.memory_mib);
}

static void move_in(Mirror *mirror, Resident *resident)
{
    if (resident->node == NO_ID)
        return;
    mirror->generation++;
    g_ptr_array_add(mirror_host(mirror, resident->node)->residents, resident);
    if (resident->pod->needs->anti_affinity)
        g_hash_table_add(mirror->repellers, resident);
    EACH_ITEM(const ClaimUse, use, resident->pod->needs->claims)
        bags_add(mirror->claim_users, use->key, resident);
}

static void move_out(Mirror *mirror, Resident *resident)
{
    if (resident->node == NO_ID)
        return;
    mirror->generation++;
    g_ptr_array_remove_fast(mirror_host(mirror, resident->node)->residents, resident);
    g_hash_table_remove(mirror->repellers, resident);
    EACH_ITEM(const ClaimUse, use, resident->pod->needs->claims)
        bags_remove(mirror->claim_users, use->key, resident);
}

static NodeId place_of(Mirror *mirror, const Resident *resident)
{
    const KubePod *pod = resident->pod;
    NodeId node = pod->node_name ? host_named(mirror, pod->node_name)->id : resident->assumed;
    return kube_pod_has_ended(pod) ? NO_ID : node;
}

/* A pod's ports, claims, terms and other resources can't be edited. */
static bool look_alike(const Resident *a, const Resident *b)
{
    return a->node == b->node &&
           (a->node == NO_ID || (labels_equal(a->pod->labels, b->pod->labels) &&
                                 (a->pod->deleted_at == NEVER) == (b->pod->deleted_at == NEVER)));
}

void hosts_replace_resident(Mirror *mirror, Resident *old, Resident *resident)
{
    Resident nobody = {NULL, NO_ID, NO_ID, NO_ID};
    Resident *before = old ? old : &nobody;
    Resident *after = resident ? resident : &nobody;
    if (resident) {
        resident->job = before->job;
        resident->was_taken_back = before->was_taken_back;
        resident->has_count = before->has_count;
        resident->count = before->count;
        resident->assumed = resident->pod->node_name ? NO_ID : before->assumed;
        resident->node = place_of(mirror, resident);
        constraints_watch(mirror->constraints, resident->pod, +1);
    }
    if (old)
        constraints_watch(mirror->constraints, old->pod, -1);
    if (old && old->assumed != NO_ID && (after->assumed == NO_ID || after->node == NO_ID))
        volumes_let_go(mirror, old->pod);
    move_out(mirror, before);
    move_in(mirror, after);
    move_load(mirror, before, after);
    if (!look_alike(before, after))
        mirror_touch(mirror);
}

void mirror_set_job(Mirror *mirror, const char *uid, JobId job)
{
    Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    if (!resident)
        return;
    Resident before = *resident;
    resident->job = job;
    move_load(mirror, &before, resident);
}

void mirror_assume(Mirror *mirror, const char *uid, NodeId node)
{
    Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    if (!resident || resident->pod->node_name || resident->assumed == node)
        return;
    Resident before = *resident;
    volumes_let_go(mirror, resident->pod);
    move_out(mirror, resident);
    resident->assumed = node;
    resident->was_taken_back = node == NO_ID;
    resident->node = place_of(mirror, resident);
    move_in(mirror, resident);
    move_load(mirror, &before, resident);
    if (resident->node != NO_ID)
        volumes_set_aside(mirror, resident);
    dra_note_assumed(mirror, resident);
    /* The engine has counted the pod as an arrival, but another may have been waiting for it. */
    if (before.node != NO_ID || constraints_any_sociable(mirror->constraints))
        mirror_touch(mirror);
}
