#include "kubemodel/storage.h"

#include <string.h>

#include "kubemodel/amounts.h"
#include "kubemodel/node_terms.h"
#include "kubemodel/scalar.h"

static const char *annotation(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(field_at(object, "metadata.annotations"), key));
}

static unsigned read_access_modes(const json_t *array)
{
    static const char *const names[] = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                        "ReadWriteOncePod"};
    unsigned modes = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
            if (g_strcmp0(json_string_value(json_array_get(array, i)), names[bit]) == 0)
                modes |= 1U << bit;
    return modes;
}

static VolumeTraits read_traits(const json_t *object, const char *size_path)
{
    const char *class = annotation(object, "volume.beta.kubernetes.io/storage-class");
    VolumeTraits traits = {
        .class = class && *class ? intern(class) : field_intern(object, "spec.storageClassName"),
        .attributes_class = field_intern(object, "spec.volumeAttributesClassName"),
        .access_modes = read_access_modes(field_at(object, "spec.accessModes")),
        .is_block = field_is(object, "spec.volumeMode", "Block"),
    };
    kube_quantity_parse(field_text(object, size_path), 1, &traits.bytes);
    return traits;
}

static void clear_traits(VolumeTraits *traits)
{
    intern_release(traits->class);
    intern_release(traits->attributes_class);
}

Claim *claim_read(const json_t *object)
{
    Claim claim = {
        .namespace = field_intern(object, "metadata.namespace"),
        .name = field_intern(object, "metadata.name"),
        .uid = field_intern(object, "metadata.uid"),
        .owner_uid = field_intern(field_controller(object), "uid"),
        .traits = read_traits(object, "spec.resources.requests.storage"),
        .selector = selector_read(field_at(object, "spec.selector")),
        .volume = field_intern(object, "spec.volumeName"),
        .selected_node = intern(annotation(object, SELECTED_NODE_ANNOTATION)),
        .is_deleted = field_text(object, "metadata.deletionTimestamp") != NULL,
    };
    claim.is_bound = claim.volume && annotation(object, "pv.kubernetes.io/bind-completed");
    return g_memdup2(&claim, sizeof claim);
}

void claim_destroy(Claim *claim)
{
    if (!claim)
        return;
    intern_release(claim->namespace);
    intern_release(claim->name);
    intern_release(claim->uid);
    intern_release(claim->owner_uid);
    clear_traits(&claim->traits);
    selector_destroy(claim->selector);
    intern_release(claim->volume);
    intern_release(claim->selected_node);
    g_free(claim);
}

Volume *volume_read(const json_t *object)
{
    const char *namespace = field_text(object, "spec.claimRef.namespace");
    const char *name = field_text(object, "spec.claimRef.name");
    g_autofree char *claim_key =
        name ? g_strconcat(namespace ? namespace : "", "/", name, NULL) : NULL;
    Volume volume = {
        .name = field_intern(object, "metadata.name"),
        .resource_version = field_intern(object, "metadata.resourceVersion"),
        .labels = labels_read(field_at(object, "metadata.labels"), NULL),
        .traits = read_traits(object, "spec.capacity.storage"),
        .driver = field_intern(object, "spec.csi.driver"),
        .node_affinity = node_terms_read(field_at(object, "spec.nodeAffinity.required")),
        .claim_key = intern(claim_key),
        .claim_uid = field_intern(object, "spec.claimRef.uid"),
        .is_available = field_is(object, "status.phase", "Available") &&
                        !field_text(object, "metadata.deletionTimestamp"),
    };
    return g_memdup2(&volume, sizeof volume);
}

void volume_destroy(Volume *volume)
{
    if (!volume)
        return;
    intern_release(volume->name);
    intern_release(volume->resource_version);
    labels_destroy(volume->labels);
    clear_traits(&volume->traits);
    intern_release(volume->driver);
    list_destroy(volume->node_affinity);
    intern_release(volume->claim_key);
    intern_release(volume->claim_uid);
    g_free(volume);
}

StorageClass *storage_class_read(const json_t *object)
{
    bool by_hand = field_is(object, "provisioner", "kubernetes.io/no-provisioner");
    StorageClass class = {by_hand ? NULL : field_intern(object, "provisioner"),
                          field_is(object, "volumeBindingMode", "WaitForFirstConsumer"),
                          node_terms_read_topologies(field_at(object, "allowedTopologies"))};
    return g_memdup2(&class, sizeof class);
}

void storage_class_destroy(StorageClass *class)
{
    if (!class)
        return;
    intern_release(class->provisioner);
    list_destroy(class->topologies);
    g_free(class);
}

GArray *attach_limits_read(const json_t *object)
{
    GArray *limits = NULL;
    const json_t *drivers = field_at(object, "spec.drivers");
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const char *name = field_text(json_array_get(drivers, i), "name");
        int64_t most = field_integer(json_array_get(drivers, i), "allocatable.count", -1);
        if (name && most >= 0)
            amounts_set(&limits, name, MIN(most, UNLIMITED));
    }
    return limits;
}

bool volume_suits(const Volume *volume, const Claim *claim)
{
    const VolumeTraits *offered = &volume->traits;
    const VolumeTraits *asked = &claim->traits;
    return offered->class == asked->class && offered->attributes_class == asked->attributes_class &&
           offered->bytes >= asked->bytes && offered->is_block == asked->is_block &&
           !(asked->access_modes & ~offered->access_modes) &&
           (!claim->selector || selector_matches(claim->selector, volume->labels));
}

/* Each by its present name and by its old one. */
static const char *const place_keys[][2] = {
    {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"},
    {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"},
};

static const char *place(const Labels *labels, size_t level)
{
    const char *value = labels_get(labels, place_keys[level][0]);
    return value ? value : labels_get(labels, place_keys[level][1]);
}

/* A volume in several zones joins their names with "__". */
static bool is_among(const char *value, const char *joined)
{
    g_auto(GStrv) values = g_strsplit(joined, "__", -1);
    return value && g_strv_contains((const char *const *)values, value);
}

bool volume_reaches(const Volume *volume, const KubeNode *node)
{
    /* A node that names neither zone nor region is in a cluster that has only one. */
    bool is_placed = place(node->labels, 0) || place(node->labels, 1);
    for (size_t level = 0; is_placed && level < G_N_ELEMENTS(place_keys); level++) {
        const char *places = place(volume->labels, level);
        if (places && !is_among(place(node->labels, level), places))
            return false;
    }
    return node_terms_match(volume->node_affinity, node);
}
