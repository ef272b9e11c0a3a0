/* Kubernetes objects, as a JSON array. They go into a mirror, which says where each pod may go
 * and then loses everything again. Those of other kinds are read as pods' owners. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "kube/kinds.h"
#include "kube/member.h"
#include "kube/settings.h"
#include "kubemodel/field.h"
#include "kubemodel/mirror.h"

static const char *const KINDS[KUBE_KIND_COUNT] = {
    [KUBE_NODE] = "Node",
    [KUBE_POD] = "Pod",
    [KUBE_NAMESPACE] = "Namespace",
    [KUBE_CLAIM] = "PersistentVolumeClaim",
    [KUBE_VOLUME] = "PersistentVolume",
    [KUBE_STORAGE_CLASS] = "StorageClass",
    [KUBE_CSI_NODE] = "CSINode",
    [KUBE_BUDGET] = "PodDisruptionBudget",
    [KUBE_SLICE] = "ResourceSlice",
    [KUBE_DEVICE_CLAIM] = "ResourceClaim",
    [KUBE_DEVICE_CLASS] = "DeviceClass",
};

/* KUBE_KIND_COUNT if a mirror has no such kind. */
static KubeKind kind_of(const json_t *object)
{
    KubeKind kind = 0;
    while (kind < KUBE_KIND_COUNT && !field_is(object, "kind", KINDS[kind]))
        kind++;
    return kind;
}

static void read_as_owner(const json_t *object)
{
    for (KindId kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        Labels *digest = kinds_digest(kind, object, &(Scope){0});
        const char *tally = labels_get(digest, FACT_PODS);
        if (tally)
            g_assert_cmpint(kinds_count_pods(tally, &(KubePod){"u1", "ml", "train"}), >=, 0);
        labels_destroy(digest);
    }
}

/* Each annotation stands for the setting of its name. */
static void read_settings(const KubePod *pod)
{
    static Policy *policy;
    if (!policy)
        policy = fuzz_policy();
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Declaration));
    for (size_t i = 0; i < labels_count(pod->annotations); i++) {
        Label label = pod->annotations->items[i];
        const char *slash = strchr(label.key, '/');
        if (slash && *label.value)
            g_array_append_vals(all, &(Declaration){slash + 1, label.value, label.key}, 1);
    }
    Member member = {(KubePod *)pod, {all}};
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_ptr_array_add(members, &member);
    Settings settings;
    GError *error = NULL;
    fuzz_check(settings_read(&settings, members, policy, &error), &error);
}

static void try_pod(Mirror *mirror, const KubePod *pod)
{
    g_assert(pod->gpus >= 0 && pod->cpu_milli >= 0 && pod->memory_mib >= 0);
    read_settings(pod);
    mirror_may_disrupt(mirror, pod);
    if (pod->node_name || pod->problem || kube_pod_has_ended(pod))
        return;
    int32_t constraint = mirror_take_constraint(mirror, pod);
    g_free(mirror_explain(mirror, constraint, true).text);
    Exclusions exclusions = mirror_explain(mirror, constraint, false);
    g_assert_cmpuint(exclusions.allowed, <=, mirror_node_count(mirror));
    g_free(exclusions.text);
    mirror_release_constraint(mirror, constraint);
}

void fuzz_target(const char *bytes, size_t size)
{
    g_autoptr(json_t) objects = json_loadb(bytes, size, JSON_ALLOW_NUL, NULL);
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    size_t i;
    const json_t *object;
    json_array_foreach(objects, i, object) {
        if (kind_of(object) == KUBE_KIND_COUNT)
            read_as_owner(object);
        else
            mirror_put(mirror, kind_of(object), object);
    }
    mirror_take_changes(mirror);
    g_ptr_array_unref(mirror_take_revised_pods(mirror));
    json_array_foreach(objects, i, object) {
        const char *uid = field_text(object, "metadata.uid");
        if (uid && mirror_pod(mirror, uid))
            try_pod(mirror, mirror_pod(mirror, uid));
    }
    json_array_foreach(objects, i, object) {
        KubeKind kind = kind_of(object);
        g_autofree char *key = kind < KUBE_KIND_COUNT ? kube_object_key(kind, object) : NULL;
        if (key)
            mirror_remove(mirror, kind, key);
    }
}
