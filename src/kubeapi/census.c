#include "kubeapi/census.h"

#include <string.h>

typedef struct {
    KubeName name;
    const char *version;
    unsigned count; /* the last in which it was seen */
    char text[];    /* what the fields above point to */
} Known;

struct KubeCensus {
    GTree *known; /* KubeName -> Known. A tree, so that deletions are told in a fixed order. */
    unsigned count;
    void (*changed)(void *context, json_t *object);
    void (*deleted)(void *context, const KubeName *name, json_t *last);
    void *context;
};

const char *kube_metadata_text(const json_t *object, const char *field)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(object, "metadata"), field));
    return text ? text : "";
}

static KubeName name_of(const json_t *object)
{
    return (KubeName){kube_metadata_text(object, "namespace"), kube_metadata_text(object, "name"),
                      kube_metadata_text(object, "uid")};
}

static int compare_names(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    const KubeName *left = a;
    const KubeName *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->namespace, right->namespace);
}

KubeCensus *kube_census_create(const KubeInformerSpec *spec)
{
    KubeCensus *census = g_new(KubeCensus, 1);
    *census = (KubeCensus){g_tree_new_full(compare_names, NULL, NULL, g_free), 0, spec->changed,
                           spec->deleted, spec->context};
    return census;
}

void kube_census_destroy(KubeCensus *census)
{
    if (!census)
        return;
    g_tree_unref(census->known);
    g_free(census);
}

static const char *pack(char **space, const char *text)
{
    const char *copy = *space;
    *space = g_stpcpy(*space, text) + 1;
    return copy;
}

static void remember(KubeCensus *census, const KubeName *name, const char *version)
{
    Known *known = g_malloc(sizeof *known + strlen(name->namespace) + strlen(name->name) +
                            strlen(name->uid) + strlen(version) + 4);
    char *space = known->text;
    known->name.namespace = pack(&space, name->namespace);
    known->name.name = pack(&space, name->name);
    known->name.uid = pack(&space, name->uid);
    known->version = pack(&space, version);
    known->count = census->count;
    g_tree_replace(census->known, &known->name, known);
}

static void forget(KubeCensus *census, const Known *known, json_t *last)
{
    census->deleted(census->context, &known->name, last);
    g_tree_remove(census->known, &known->name);
}

void kube_census_see(KubeCensus *census, json_t *object)
{
    KubeName name = name_of(object);
    const char *version = kube_metadata_text(object, "resourceVersion");
    Known *known = g_tree_lookup(census->known, &name);
    if (known && strcmp(known->name.uid, name.uid) != 0) {
        forget(census, known, NULL);
    } else if (known && strcmp(known->version, version) == 0) {
        known->count = census->count;
        return;
    }
    remember(census, &name, version);
    census->changed(census->context, object);
}

void kube_census_see_deleted(KubeCensus *census, json_t *object)
{
    KubeName name = name_of(object);
    const Known *known = g_tree_lookup(census->known, &name);
    if (known)
        forget(census, known, strcmp(known->name.uid, name.uid) == 0 ? object : NULL);
}

void kube_census_begin_count(KubeCensus *census)
{
    census->count++;
}

void kube_census_end_count(KubeCensus *census)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (GTreeNode *at = g_tree_node_first(census->known); at; at = g_tree_node_next(at)) {
        Known *known = g_tree_node_value(at);
        if (known->count != census->count)
            g_ptr_array_add(missing, known);
    }
    for (guint i = 0; i < missing->len; i++)
        forget(census, missing->pdata[i], NULL);
}
