/* The mirror's objects, by kind and key. */
#include "kubemodel/state.h"

#include <string.h>

#include "kubemodel/budget.h"
#include "kubemodel/constraints.h"
#include "kubemodel/dra.h"
#include "kubemodel/hosts.h"
#include "kubemodel/storage.h"
#include "kubemodel/volumes.h"

typedef struct {
    void *value;
    char *digest; /* of the fields that matter */
    char key[];
} Entry;

typedef struct {
    const char *path;
    bool is_namespaced;
    void *(*read)(const json_t *object);
    GDestroyNotify destroy;
    const char *const *matters; /* the fields; NULL where hosts.c tells for itself */
} Kind;

/* Adapts a type's reader and destructor to the table. */
#define ERASE(name, reader, destructor) \
    static void *read_##name(const json_t *object) \
    { \
        return reader; \
    } \
    static void destroy_##name(void *value) \
    { \
        destructor(value); \
    }

ERASE(node, kube_node_read(object), kube_node_destroy)
ERASE(pod, resident_create(kube_pod_read(object)), resident_destroy)
ERASE(namespace, labels_read(field_at(object, "metadata.labels"), NULL), labels_destroy)
ERASE(claim, claim_read(object), claim_destroy)
ERASE(volume, volume_read(object), volume_destroy)
ERASE(class, storage_class_read(object), storage_class_destroy)
ERASE(limits, attach_limits_read(object), list_destroy)
ERASE(budget, budget_read(object), budget_destroy)
ERASE(slice, slice_read(object), slice_destroy)
ERASE(device_claim, device_claim_read(object), device_claim_destroy)
ERASE(device_class, device_class_read(object), device_class_destroy)

#define FIELDS(...) \
    (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }
#define STORAGE_FIELDS "metadata.uid", "metadata.annotations", "metadata.deletionTimestamp", "spec"

static const Kind kinds[KUBE_KIND_COUNT] = {
    [KUBE_NODE] = {"/api/v1/nodes", false, read_node, destroy_node,
                   FIELDS("metadata.labels", "spec.taints", "status.allocatable")},
    [KUBE_POD] = {"/api/v1/pods", true, read_pod, destroy_pod, NULL},
    [KUBE_NAMESPACE] = {"/api/v1/namespaces", false, read_namespace, destroy_namespace,
                        FIELDS("metadata.labels")},
    [KUBE_CLAIM] = {"/api/v1/persistentvolumeclaims", true, read_claim, destroy_claim,
                    FIELDS(STORAGE_FIELDS, "metadata.ownerReferences")},
    [KUBE_VOLUME] = {"/api/v1/persistentvolumes", false, read_volume, destroy_volume,
                     FIELDS(STORAGE_FIELDS, "metadata.labels", "status.phase")},
    [KUBE_STORAGE_CLASS] = {"/apis/storage.k8s.io/v1/storageclasses", false, read_class,
                            destroy_class,
                            FIELDS("provisioner", "volumeBindingMode", "allowedTopologies")},
    [KUBE_CSI_NODE] = {"/apis/storage.k8s.io/v1/csinodes", false, read_limits, destroy_limits,
                       FIELDS("spec")},
    [KUBE_BUDGET] = {"/apis/policy/v1/poddisruptionbudgets", true, read_budget, destroy_budget,
                     FIELDS("spec", "status")},
    [KUBE_SLICE] = {DRA_API "resourceslices", false, read_slice, destroy_slice, FIELDS("spec")},
    [KUBE_DEVICE_CLAIM] = {DRA_API "resourceclaims", true, read_device_claim, destroy_device_claim,
                           FIELDS("metadata.uid", "metadata.deletionTimestamp", "status.allocation",
                                  "status.reservedFor")},
    [KUBE_DEVICE_CLASS] = {DRA_API "deviceclasses", false, read_device_class, destroy_device_class,
                           FIELDS("spec")},
};

const char *kube_kind_path(KubeKind kind)
{
    return kinds[kind].path;
}

bool kube_kind_is_optional(KubeKind kind)
{
    return g_str_has_prefix(kinds[kind].path, DRA_API);
}

char *kube_object_key(KubeKind kind, const json_t *object)
{
    const char *name = field_text(object, "metadata.name");
    const char *namespace = field_text(object, "metadata.namespace");
    if (!name || !kinds[kind].is_namespaced)
        return g_strdup(name);
    if (!namespace)
        return NULL;
    return kind == KUBE_POD ? g_strdup(field_text(object, "metadata.uid"))
                            : g_strconcat(namespace, "/", name, NULL);
}

static void destroy_entry(void *entry)
{
    g_free(((Entry *)entry)->digest);
    g_free(entry);
}

Mirror *mirror_create(Selector *nodes)
{
    Mirror *mirror = g_new0(Mirror, 1);
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++)
        mirror->objects[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, destroy_entry);
    mirror->confinement = nodes;
    mirror->constraints = constraints_create();
    mirror->dra = dra_create();
    hosts_init(mirror);
    return mirror;
}

void mirror_destroy(Mirror *mirror)
{
    if (!mirror)
        return;
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) values = mirror_all(mirror, kind);
        g_ptr_array_set_free_func(values, kinds[kind].destroy);
        g_hash_table_unref(mirror->objects[kind]);
    }
    selector_destroy(mirror->confinement);
    constraints_destroy(mirror->constraints);
    dra_destroy(mirror->dra);
    hosts_clear(mirror);
    list_destroy(mirror->holds);
    g_clear_pointer(&mirror->spare_volumes, g_ptr_array_unref);
    g_free(mirror);
}

static void report_change(Mirror *mirror, KubeKind kind)
{
    if (kind == KUBE_BUDGET)
        mirror->changes.budgets = true;
    else
        mirror_touch(mirror);
}

/* Takes `value` and `digest` over; both are NULL for an object that has gone. */
static void replace(Mirror *mirror, KubeKind kind, Entry *entry, void *value, char *digest)
{
    grants_settle(mirror);
    void *old = entry->value;
    bool differs = g_strcmp0(entry->digest, digest) != 0;
    entry->value = value;
    if (kind == KUBE_NODE) {
        dra_replace_node(mirror, old, value, differs);
        hosts_replace_node(mirror, old, value);
    } else if (kind == KUBE_POD) {
        hosts_replace_resident(mirror, old, value);
        dra_replace_resident(mirror, old, value);
    } else if (kind == KUBE_CLAIM) {
        volumes_replace_claim(mirror, entry->key, old, value);
    } else if (kind == KUBE_VOLUME) {
        g_clear_pointer(&mirror->spare_volumes, g_ptr_array_unref);
    } else if (kind == KUBE_SLICE) {
        dra_replace_slice(mirror, old, value);
    } else if (kind == KUBE_DEVICE_CLAIM) {
        dra_replace_claim(mirror, entry->key, old, value);
    } else if (kind == KUBE_DEVICE_CLASS) {
        dra_reconsider(mirror);
    }
    if (differs)
        report_change(mirror, kind);
    kinds[kind].destroy(old);
    g_free(entry->digest);
    entry->digest = digest;
}

void mirror_put(Mirror *mirror, KubeKind kind, const json_t *object)
{
    g_autofree char *key = kube_object_key(kind, object);
    if (!key)
        return;
    Entry *entry = g_hash_table_lookup(mirror->objects[kind], key);
    if (!entry) {
        size_t size = strlen(key) + 1;
        entry = g_malloc0(sizeof(Entry) + size);
        memcpy(entry->key, key, size);
        g_hash_table_insert(mirror->objects[kind], entry->key, entry);
    }
    replace(mirror, kind, entry, kinds[kind].read(object),
            kinds[kind].matters ? field_digest(object, kinds[kind].matters) : NULL);
}

void mirror_remove(Mirror *mirror, KubeKind kind, const char *key)
{
    Entry *entry = key ? g_hash_table_lookup(mirror->objects[kind], key) : NULL;
    if (!entry)
        return;
    /* The caller's key may belong to the object. */
    replace(mirror, kind, entry, NULL, NULL);
    g_hash_table_remove(mirror->objects[kind], entry->key);
}

void *mirror_find(const Mirror *mirror, KubeKind kind, const char *key)
{
    const Entry *entry = key ? g_hash_table_lookup(mirror->objects[kind], key) : NULL;
    return entry ? entry->value : NULL;
}

GPtrArray *mirror_all(const Mirror *mirror, KubeKind kind)
{
    GPtrArray *values = g_ptr_array_new();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, mirror->objects[kind]);
    for (void *entry; g_hash_table_iter_next(&entries, NULL, &entry);)
        g_ptr_array_add(values, ((Entry *)entry)->value);
    return values;
}

const KubePod *mirror_pod(const Mirror *mirror, const char *uid)
{
    const Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    return resident ? resident->pod : NULL;
}

const Labels *mirror_namespace_labels(const Mirror *mirror, const char *name)
{
    return mirror_find(mirror, KUBE_NAMESPACE, name);
}

/* The API server asks no budget about a pod that isn't running, and refuses one that has two. */
bool mirror_may_disrupt(const Mirror *mirror, const KubePod *pod)
{
    if (pod->phase != POD_RUNNING || pod->deleted_at != NEVER)
        return true;
    g_autoptr(GPtrArray) budgets = mirror_all(mirror, KUBE_BUDGET);
    size_t covering = 0;
    for (guint i = 0; i < budgets->len; i++)
        if (budget_covers(budgets->pdata[i], pod) &&
            (++covering > 1 || !budget_allows(budgets->pdata[i], pod)))
            return false;
    return true;
}
