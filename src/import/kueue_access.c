#include "import/kueue_access.h"

#include "import/notes.h"
#include "kubemodel/field.h"
#include "kubemodel/selector.h"

#define NAME_LABEL "kubernetes.io/metadata.name"

typedef struct {
    const KueueObjects *objects;
    const KueueObject *queue;
    const Selector *selector;
    json_t *namespaces; /* a set, in order */
} Access;

static Labels *read_labels(const KueueObject *known, const char *namespace)
{
    const Value *written = known ? value_at(known->value, "metadata.labels") : NULL;
    g_autoptr(json_t) labels =
        written && written->kind == VALUE_MAP ? value_to_json(written) : json_object();
    json_object_set_new(labels, NAME_LABEL, json_text(namespace));
    return labels_read(labels, NULL);
}

/* Of a namespace that is not in the files, only the name can be tested. */
static bool admits(const Access *access, const char *namespace)
{
    const KueueObject *known = kueue_objects_find(access->objects, KUEUE_NAMESPACE, namespace);
    Labels *labels = read_labels(known, namespace);
    bool is_admitted = true;
    bool is_sure = true;
    EACH_ITEM(const Requirement, requirement, access->selector->requirements) {
        if (known || g_str_equal(requirement->key, NAME_LABEL))
            is_admitted &= requirement_accepts(requirement, labels_get(labels, requirement->key));
        else
            is_sure = false;
    }
    labels_destroy(labels);
    if (is_admitted && !is_sure)
        notes_add(access->objects->notes, access->queue->title,
                  "its namespaceSelector tests labels of namespaces that are not in the files, so "
                  "these are taken to pass; import the namespaces too");
    return is_admitted;
}

static void add_namespace(const Access *access, const char *namespace)
{
    json_object_set_new(access->namespaces, namespace, json_true());
}

static void add_local_queues(const Access *access, json_t *queues)
{
    const GPtrArray *locals =
        g_hash_table_lookup(access->objects->local_queues, access->queue->name);
    for (guint i = 0; locals && i < locals->len; i++) {
        const KueueObject *local = locals->pdata[i];
        if (!admits(access, local->namespace)) {
            notes_add(access->objects->notes, local->title,
                      "its ClusterQueue doesn't admit its namespace, so it is left out");
            continue;
        }
        add_namespace(access, local->namespace);
        json_array_append_new(queues, json_text(local->name));
    }
}

/* With no LocalQueue to go by: those that the selector names, and those in the files. */
static void add_selected(const Access *access)
{
    const GArray *requirements = access->selector->requirements;
    if (!requirements || !requirements->len) {
        add_namespace(access, "*");
        return;
    }
    EACH_ITEM(const Requirement, requirement, requirements) {
        if (!g_str_equal(requirement->key, NAME_LABEL) || requirement->test != SELECT_IN)
            continue;
        EACH_ITEM(const char *const, name, requirement->values)
            if (*name && kueue_is_name(*name) && admits(access, *name))
                add_namespace(access, *name);
    }
    const GPtrArray *known = access->objects->of_kind[KUEUE_NAMESPACE];
    for (guint i = 0; i < known->len; i++) {
        const KueueObject *namespace = known->pdata[i];
        if (admits(access, namespace->name))
            add_namespace(access, namespace->name);
    }
}

void kueue_access_grant(const KueueObjects *objects, const KueueObject *queue, json_t *team)
{
    g_autoptr(json_t) written = value_to_json(value_at(queue->value, "spec.namespaceSelector"));
    g_autoptr(Selector) selector = selector_read(written);
    if (!selector) {
        notes_add(objects->notes, queue->title,
                  "with no namespaceSelector it admits nobody, so its team has no namespaces");
        return;
    }
    g_autoptr(json_t) namespaces = json_object();
    g_autoptr(json_t) queues = json_array();
    Access access = {objects, queue, selector, namespaces};
    if (objects->of_kind[KUEUE_LOCAL_QUEUE]->len) {
        add_local_queues(&access, queues);
    } else {
        add_selected(&access);
        notes_add(objects->notes, queue->title,
                  "the files have no LocalQueue, so the namespaces are those of the selector and "
                  "the team has no 'queues'; import the LocalQueues too");
    }
    if (json_object_size(namespaces))
        json_object_set_new(team, "namespaces", notes_list_keys(namespaces));
    else
        notes_add(objects->notes, queue->title,
                  "no namespace in the files can use it, so its team has none");
    if (json_array_size(queues))
        json_object_set(team, "queues", queues);
}
