#include "kube/nodes.h"

#include "base/quantity.h"
#include "service/clock.h"

#define REST_MS (5 * MINUTE_MS)

enum {
    MOST_REJECTIONS = 3
};

/* A node that has been failing our pods. */
typedef struct {
    int rejections;
    Millis rests_until; /* 0 unless it is closed for that */
} Suspect;

struct Nodes {
    Service *service;
    const Mirror *mirror;
    GHashTable *suspects; /* NodeId -> Suspect */
    GHashTable *doubtful; /* NodeIds to read in each report, as more than the Node bears on them */
};

Nodes *nodes_create(Service *service, const Mirror *mirror)
{
    Nodes *nodes = g_new(Nodes, 1);
    *nodes = (Nodes){service, mirror, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_hash_table_new(NULL, NULL)};
    return nodes;
}

void nodes_destroy(Nodes *nodes)
{
    if (!nodes)
        return;
    g_hash_table_unref(nodes->suspects);
    g_hash_table_unref(nodes->doubtful);
    g_free(nodes);
}

static const Inventory *inventory_of(const Nodes *nodes)
{
    return scheduler_inventory(service_scheduler(nodes->service));
}

static void warn_of(const Nodes *nodes, NodeId id, const char *warning)
{
    g_autofree char *topic = g_strconcat("node ", mirror_node_name(nodes->mirror, id), NULL);
    service_set_warning(nodes->service, topic, warning);
}

static bool was_rejected(const KubePod *pod)
{
    return pod->phase == POD_FAILED && pod->status_reason &&
           (g_str_has_prefix(pod->status_reason, "OutOf") ||
            g_str_equal(pod->status_reason, "UnexpectedAdmissionError"));
}

void nodes_note_admission(Nodes *nodes, const KubePod *pod)
{
    NodeId id = mirror_find_node(nodes->mirror, pod->node_name);
    Suspect *suspect = g_hash_table_lookup(nodes->suspects, GINT_TO_POINTER(id));
    if (suspect && suspect->rests_until)
        return;
    if (!was_rejected(pod)) {
        g_hash_table_remove(nodes->suspects, GINT_TO_POINTER(id));
        return;
    }
    if (!suspect) {
        suspect = g_new0(Suspect, 1);
        g_hash_table_insert(nodes->suspects, GINT_TO_POINTER(id), suspect);
    }
    if (++suspect->rejections < MOST_REJECTIONS)
        return;
    suspect->rests_until = clock_now() + REST_MS;
    g_hash_table_add(nodes->doubtful, GINT_TO_POINTER(id));
    g_autofree char *warning = g_strdup_printf(
        "node %s has failed %d pods in a row with %s, and gets none for %s; check its kubelet and "
        "its device plugin",
        pod->node_name, suspect->rejections, pod->status_reason, quantity_duration(REST_MS).text);
    warn_of(nodes, id, warning);
}

/* After its rest it stays a suspect, so one more rejection closes it again. */
static bool is_resting(const Nodes *nodes, NodeId id)
{
    Suspect *suspect = g_hash_table_lookup(nodes->suspects, GINT_TO_POINTER(id));
    if (suspect && suspect->rests_until && suspect->rests_until <= clock_now()) {
        suspect->rests_until = 0;
        warn_of(nodes, id, NULL);
    }
    return suspect && suspect->rests_until;
}

/* To the engine, a GPU that we have marked as taken is not idle. */
static bool is_idle(const Nodes *nodes, NodeId id, guint position)
{
    const Inventory *inventory = inventory_of(nodes);
    if ((guint)id >= inventory->nodes->len)
        return true;
    return (position < inventory_node(inventory, id)->gpus->len &&
            inventory_gpu(inventory, id, (int32_t)position)->taken) ||
           engine_gpu_is_idle(scheduler_engine(service_scheduler(nodes->service)), id, position);
}

/* A node says how many GPUs have failed but not which, and admits pods by number. So the idle ones
 * count as failed first, and that is worked out again whenever a pod may have left. */
static void add_gpus(InventoryNode *node, const KubeGpus *group, const Nodes *nodes, NodeId id)
{
    guint first = node->gpus->len;
    for (int64_t i = 0; i < group->capacity; i++)
        inventory_node_add_gpu(node, &(InventoryGpu){.index = (int)node->gpus->len,
                                                     .model = (char *)group->model,
                                                     .memory_mib = group->memory_mib,
                                                     .resource = g_intern_string(group->resource),
                                                     .alias = g_intern_string(group->kind)});
    int64_t failed = group->capacity - group->allocatable;
    for (int busy_too = 0; busy_too <= 1; busy_too++) {
        for (guint i = node->gpus->len; failed && i-- > first;) {
            InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
            if (!gpu->fault && (busy_too || is_idle(nodes, id, i))) {
                gpu->fault = g_strdup("the node counts one such GPU as not allocatable");
                failed--;
            }
        }
    }
}

/* Marks idle GPUs of the group that was added last. Returns whether it has any that are parked. */
static bool mark_parked(InventoryNode *node, const KubeGpus *group, const Nodes *nodes, NodeId id)
{
    const char *claim = NULL;
    int64_t parked = mirror_count_parked(nodes->mirror, id, group->kind, &claim);
    for (guint i = node->gpus->len; parked && i-- > node->gpus->len - group->capacity;) {
        InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
        if (!gpu->fault && is_idle(nodes, id, i)) {
            gpu->taken = g_strdup_printf("a ResourceClaim with no pod holds it, such as %s", claim);
            parked--;
        }
    }
    return claim;
}

static InventoryNode *read_node(Nodes *nodes, NodeId id)
{
    const KubeNode *seen = mirror_node(nodes->mirror, id);
    InventoryNode *node = inventory_node_create(mirror_node_name(nodes->mirror, id));
    bool is_ailing = is_resting(nodes, id);
    node->closed = !seen || seen->cordoned || !seen->ready || is_ailing;
    node->cpu_milli = seen ? seen->cpu_milli : 0;
    node->memory_mib = seen ? seen->memory_mib : 0;
    node->load = mirror_node_load(nodes->mirror, id);
    for (size_t i = 0; seen && i < labels_count(seen->labels); i++)
        g_hash_table_insert(node->labels, g_strdup(seen->labels->items[i].key),
                            g_strdup(seen->labels->items[i].value));
    for (guint i = 0; seen && i < seen->gpus->len; i++) {
        const KubeGpus *group = &g_array_index(seen->gpus, KubeGpus, i);
        add_gpus(node, group, nodes, id);
        is_ailing |= group->allocatable < group->capacity;
        is_ailing |= mark_parked(node, group, nodes, id);
    }
    if (is_ailing)
        g_hash_table_add(nodes->doubtful, GINT_TO_POINTER(id));
    else
        g_hash_table_remove(nodes->doubtful, GINT_TO_POINTER(id));
    return node;
}

static gboolean is_missing_from(void *key, void *value, void *labels)
{
    return g_strcmp0(g_hash_table_lookup(labels, key), value) != 0;
}

static bool same_labels(GHashTable *a, GHashTable *b)
{
    return g_hash_table_size(a) == g_hash_table_size(b) &&
           !g_hash_table_find(a, is_missing_from, b);
}

static bool is_news(const InventoryNode *node, const InventoryNode *known)
{
    if (node->closed != known->closed || node->cpu_milli != known->cpu_milli ||
        node->memory_mib != known->memory_mib || !inventory_node_same_gpus(node, known) ||
        !same_labels(node->labels, known->labels))
        return true;
    for (guint i = 0; i < node->gpus->len; i++) {
        const InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
        const InventoryGpu *before = &g_array_index(known->gpus, InventoryGpu, i);
        if (!gpu->fault != !before->fault || g_strcmp0(gpu->taken, before->taken) != 0)
            return true;
    }
    return false;
}

/* Of those that the inventory has already. */
static void add_changed(Nodes *nodes, const GArray *ids, GPtrArray *news)
{
    const Inventory *inventory = inventory_of(nodes);
    for (guint i = 0; i < ids->len; i++)
        if ((guint)g_array_index(ids, NodeId, i) < inventory->nodes->len)
            g_hash_table_add(nodes->doubtful, GINT_TO_POINTER(g_array_index(ids, NodeId, i)));
    g_autoptr(GList) doubtful = g_hash_table_get_keys(nodes->doubtful);
    for (const GList *at = doubtful; at; at = at->next) {
        NodeId id = GPOINTER_TO_INT(at->data);
        InventoryNode *node = read_node(nodes, id);
        if (is_news(node, inventory_node(inventory, id)))
            g_ptr_array_add(news, node);
        else
            inventory_node_destroy(node);
    }
}

bool nodes_report(Nodes *nodes, const MirrorChanges *changes)
{
    g_autoptr(GPtrArray) news = g_ptr_array_new();
    add_changed(nodes, changes->inventories, news);
    /* In order, which gives them the mirror's ids. */
    for (size_t id = inventory_of(nodes)->nodes->len; id < mirror_node_count(nodes->mirror); id++)
        g_ptr_array_add(news, read_node(nodes, (NodeId)id));
    if (news->len)
        service_set_nodes(nodes->service, news);
    for (guint i = 0; i < changes->loads->len; i++) {
        NodeId id = g_array_index(changes->loads, NodeId, i);
        service_set_load(nodes->service, id, mirror_node_load(nodes->mirror, id));
    }
    return news->len > 0;
}
