#include "import/kueue_objects.h"

#include <string.h>

#include "import/kueue_fields.h"
#include "import/notes.h"
#include "kubemodel/field.h"

#define GROUP "kueue.x-k8s.io/"

enum {
    LONGEST_NAME = 253
};

static const char *const KINDS[KUEUE_KIND_COUNT] = {
    [KUEUE_CLUSTER_QUEUE] = "ClusterQueue",
    [KUEUE_COHORT] = "Cohort",
    [KUEUE_LOCAL_QUEUE] = "LocalQueue",
    [KUEUE_FLAVOR] = "ResourceFlavor",
    [KUEUE_PRIORITY_CLASS] = "WorkloadPriorityClass",
    [KUEUE_TOPOLOGY] = "Topology",
    [KUEUE_NAMESPACE] = "Namespace",
    [KUEUE_NODE] = "Node",
};

static void destroy_object(void *element)
{
    KueueObject *object = element;
    g_free(object->name);
    g_free(object->title);
    g_free(object);
}

bool kueue_is_name(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.-");
    return g_ascii_isalnum(*text) && !text[length] && length <= LONGEST_NAME;
}

bool kueue_check_name(const Value *name, const char *what, GError **error)
{
    return value_expect(name, VALUE_TEXT, what, "a name", error) &&
           (kueue_is_name(name->text) ||
            value_fail(name, error, "%s must be a name of a-z, 0-9, '-' and '.', not '%.60s'", what,
                       name->text));
}

static bool is_kueues(KueueKind kind)
{
    return kind < KUEUE_NAMESPACE;
}

/* KUEUE_KIND_COUNT for any other. */
static KueueKind find_kind(const char *version, const char *name)
{
    KueueKind kind = 0;
    while (kind < KUEUE_KIND_COUNT && !g_str_equal(KINDS[kind], name))
        kind++;
    bool is_in_group = is_kueues(kind) ? g_str_has_prefix(version, GROUP) : !strchr(version, '/');
    return is_in_group ? kind : KUEUE_KIND_COUNT;
}

static bool check_version(const Value *value, KueueKind kind, const char *version, GError **error)
{
    bool was_alpha = kind == KUEUE_COHORT || kind == KUEUE_TOPOLOGY;
    return !is_kueues(kind) || g_str_equal(version, GROUP "v1beta1") ||
           g_str_equal(version, GROUP "v1beta2") ||
           (was_alpha && g_str_equal(version, GROUP "v1alpha1")) ||
           value_fail(value, error, "this %s is of %.60s; export it as v1beta1 or v1beta2",
                      KINDS[kind], version);
}

static bool add_object(KueueObjects *objects, KueueKind kind, const Value *value, GError **error)
{
    const Value *name = value_at(value, "metadata.name");
    const Value *namespace =
        kind == KUEUE_LOCAL_QUEUE ? value_at(value, "metadata.namespace") : NULL;
    if (!name)
        return value_fail(value, error, "this %s has no metadata.name", KINDS[kind]);
    if (!kueue_check_name(name, "metadata.name", error) ||
        (namespace && !kueue_check_name(namespace, "metadata.namespace", error)))
        return false;
    KueueObject *object = g_new(KueueObject, 1);
    *object =
        (KueueObject){kind, .namespace = namespace ? namespace->text : "default", .value = value};
    object->name = kind == KUEUE_LOCAL_QUEUE ? g_strconcat(object->namespace, "/", name->text, NULL)
                                             : g_strdup(name->text);
    object->title = g_strconcat(KINDS[kind], " ", object->name, NULL);
    const KueueObject *earlier = g_hash_table_lookup(objects->by_title, object->title);
    if (earlier) {
        destroy_object(object);
        return kind == KUEUE_NAMESPACE || /* manifests often repeat theirs */
               value_fail(value, error, "%s is at %s:%d too; keep one", earlier->title,
                          earlier->value->path, earlier->value->line);
    }
    g_ptr_array_add(objects->of_kind[kind], object);
    g_hash_table_insert(objects->by_title, object->title, object);
    if (kind == KUEUE_LOCAL_QUEUE)
        bags_add(objects->local_queues, value_text_at(value, "spec.clusterQueue", ""), object);
    if (kind == KUEUE_LOCAL_QUEUE && !namespace)
        notes_add(objects->notes, object->title, "no namespace is given, so 'default' is assumed");
    return !is_kueues(kind) || kueue_fields_check(object, objects->notes, error);
}

/* An object, or a list of them. The API server leaves the kind off the items of a NodeList. */
static bool add_value(KueueObjects *objects, const Value *value, const char *version,
                      const char *kind_name, GError **error)
{
    version = value_text_at(value, "apiVersion", version);
    kind_name = value_text_at(value, "kind", kind_name);
    if (value->kind == VALUE_LIST) {
        for (size_t i = 0; i < value->count; i++)
            if (!add_value(objects, value->entries[i].value, version, kind_name, error))
                return false;
        return true;
    }
    if (!*version || !*kind_name)
        return value_fail(value, error,
                          "this is not a Kubernetes object, which has an apiVersion and a kind; "
                          "give what 'kubectl get -o yaml' prints");
    if (g_str_has_suffix(kind_name, "List")) {
        g_autofree char *item_kind = g_strndup(kind_name, strlen(kind_name) - strlen("List"));
        const Value *items = value_at(value, "items");
        return !items || (value_expect(items, VALUE_LIST, "items", "a list", error) &&
                          add_value(objects, items, version, item_kind, error));
    }
    KueueKind kind = find_kind(version, kind_name);
    if (kind < KUEUE_KIND_COUNT)
        return check_version(value, kind, version, error) &&
               add_object(objects, kind, value, error);
    g_autofree char *title =
        g_strconcat(kind_name, " ", value_text_at(value, "metadata.name", "with no name"), NULL);
    notes_add(objects->notes, title, "this kind of object of %s is not imported", version);
    return true;
}

KueueObjects *kueue_objects_read(const GPtrArray *paths, GError **error)
{
    g_autoptr(KueueObjects) objects = g_new(KueueObjects, 1);
    *objects = (KueueObjects){.by_title = g_hash_table_new(g_str_hash, g_str_equal),
                              .local_queues = bags_create(),
                              .documents =
                                  g_ptr_array_new_with_free_func((GDestroyNotify)document_destroy),
                              .notes = json_object()};
    for (KueueKind kind = 0; kind < KUEUE_KIND_COUNT; kind++)
        objects->of_kind[kind] = g_ptr_array_new_with_free_func(destroy_object);
    for (guint i = 0; i < paths->len; i++) {
        Document *document = document_read_all(paths->pdata[i], error);
        if (!document)
            return NULL;
        g_ptr_array_add(objects->documents, document);
        if (!add_value(objects, document_root(document), "", "", error))
            return NULL;
    }
    return g_steal_pointer(&objects);
}

void kueue_objects_destroy(KueueObjects *objects)
{
    if (!objects)
        return;
    for (KueueKind kind = 0; kind < KUEUE_KIND_COUNT; kind++)
        g_ptr_array_unref(objects->of_kind[kind]);
    g_hash_table_unref(objects->by_title);
    g_hash_table_unref(objects->local_queues);
    g_ptr_array_unref(objects->documents);
    json_decref(objects->notes);
    g_free(objects);
}

const KueueObject *kueue_objects_find(const KueueObjects *objects, KueueKind kind, const char *name)
{
    g_autofree char *title = g_strconcat(KINDS[kind], " ", name, NULL);
    return g_hash_table_lookup(objects->by_title, title);
}

const char *kueue_object_cohort(const KueueObject *object)
{
    bool is_queue = object->kind == KUEUE_CLUSTER_QUEUE;
    const char *older =
        value_text_at(object->value, is_queue ? "spec.cohort" : "spec.parent", NULL);
    return value_text_at(object->value, is_queue ? "spec.cohortName" : "spec.parentName", older);
}
