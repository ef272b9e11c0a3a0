/* Reads a nodes file, and describes its nodes to the engine. */
#include "sim/cluster.h"

#include <string.h>

#include "input/sheet.h"

enum {
    MOST_POOLS = 1000
};

enum {
    NAME,
    MODEL,
    GPUS,
    CPUS,
    MEMORY,
    GPU_MEMORY,
    DOWN_AT,
    UP_AT,
    FIRST_LEVEL /* then a column for each level of the topology */
};

static const SheetColumn COLUMNS[] = {
    [NAME] = {"name", .required = true},
    [MODEL] = {"model"},
    [GPUS] = {"gpus", .required = true},
    [CPUS] = {"cpus"},
    [MEMORY] = {"memory_mib"},
    [GPU_MEMORY] = {"gpu_memory_mib"},
    [DOWN_AT] = {"down_at"},
    [UP_AT] = {"up_at"},
};

struct Cluster {
    GArray *nodes;
    GArray *eras;
};

typedef struct {
    Cluster *cluster;
    Catalog *catalog;
} Reading;

static bool read_gpus(Sheet *sheet, Catalog *catalog, ClusterNode *node, GError **error)
{
    const char *model = sheet_text(sheet, MODEL);
    int64_t memory_mib = 0;
    if (!sheet_integer(sheet, GPUS, 0, MOST_GPUS_PER_NODE, &node->gpus, error) ||
        !sheet_integer(sheet, GPU_MEMORY, 0, MOST_MEMORY_MIB, &memory_mib, error))
        return false;
    if (!node->gpus)
        return true;
    if (!*model || strchr(model, '|'))
        return sheet_fail(sheet, MODEL, error, "a node with GPUs needs one model, such as H100");
    node->pool = catalog_add_gpus(catalog, sheet_text(sheet, NAME), model, memory_mib, node->gpus);
    return node->pool < MOST_POOLS ||
           sheet_fail(sheet, MODEL, error,
                      "there are over %d models and sizes of GPU; check that this is the right "
                      "column",
                      MOST_POOLS);
}

static bool read_failure(Sheet *sheet, ClusterNode *node, GError **error)
{
    return sheet_duration(sheet, DOWN_AT, &node->down_at, error) &&
           sheet_duration(sheet, UP_AT, &node->up_at, error) &&
           (node->up_at == NEVER || node->up_at > node->down_at ||
            sheet_fail(sheet, UP_AT, error,
                       "a node can return only after it fails; give an earlier down_at (0 for a "
                       "node that joins later)"));
}

static GArray *read_domains(const Sheet *sheet, Catalog *catalog)
{
    GArray *domains = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t level = 0; level < (int32_t)catalog_policy(catalog)->levels->len; level++) {
        int32_t domain = catalog_domain(catalog, level, sheet_text(sheet, FIRST_LEVEL + level));
        g_array_append_val(domains, domain);
    }
    return domains;
}

static bool read_node(Sheet *sheet, void *context, GError **error)
{
    Reading *reading = context;
    ClusterNode node = {.pool = NO_ID,
                        .cpu_milli = UNLIMITED,
                        .memory_mib = UNLIMITED,
                        .down_at = NEVER,
                        .up_at = NEVER};
    if (!sheet_check_unique(sheet, NAME, error) ||
        !read_gpus(sheet, reading->catalog, &node, error) ||
        !sheet_milli(sheet, CPUS, MOST_CPUS, &node.cpu_milli, error) ||
        !sheet_integer(sheet, MEMORY, 0, MOST_MEMORY_MIB, &node.memory_mib, error) ||
        !read_failure(sheet, &node, error))
        return false;
    node.name = g_strdup(sheet_text(sheet, NAME));
    node.drains = catalog_drains(reading->catalog, node.name);
    node.domains = read_domains(sheet, reading->catalog);
    g_array_append_val(reading->cluster->nodes, node);
    return true;
}

static void clear_node(void *node)
{
    g_free(((ClusterNode *)node)->name);
    g_array_unref(((ClusterNode *)node)->drains);
    g_array_unref(((ClusterNode *)node)->domains);
    g_clear_pointer(&((ClusterNode *)node)->pools, g_array_unref);
    g_clear_pointer(&((ClusterNode *)node)->states, g_array_unref);
}

static void clear_era(void *era)
{
    catalog_destroy(((Era *)era)->catalog);
}

Cluster *cluster_create(void)
{
    Cluster *cluster = g_new(Cluster, 1);
    cluster->nodes = g_array_new(FALSE, FALSE, sizeof(ClusterNode));
    cluster->eras = g_array_new(FALSE, FALSE, sizeof(Era));
    g_array_set_clear_func(cluster->nodes, clear_node);
    g_array_set_clear_func(cluster->eras, clear_era);
    return cluster;
}

void cluster_add_era(Cluster *cluster, Era era)
{
    g_array_append_val(cluster->eras, era);
}

const GArray *cluster_eras(const Cluster *cluster)
{
    return cluster->eras;
}

static GArray *list_columns(const char *path, const Policy *policy, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(SheetColumn));
    g_array_append_vals(columns, COLUMNS, FIRST_LEVEL);
    for (size_t i = 0; i < FIRST_LEVEL; i++) {
        if (policy_find_level(policy, COLUMNS[i].name, NULL) != NO_ID) {
            error_set(error, ERROR_INPUT,
                      "%s: the column '%s' cannot also be a level of the topology; rename the "
                      "level in the policy",
                      path, COLUMNS[i].name);
            return NULL;
        }
    }
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++)
        g_array_append_vals(columns, &(SheetColumn){policy_level(policy, level)->name}, 1);
    return g_steal_pointer(&columns);
}

Cluster *cluster_read(const char *path, Catalog *catalog, GPtrArray *warnings, GError **error)
{
    g_autoptr(Cluster) cluster = cluster_create();
    g_autoptr(GArray) columns = list_columns(path, catalog_policy(catalog), error);
    if (!columns)
        return NULL;
    g_autoptr(Sheet) sheet =
        sheet_open(path, (const SheetColumn *)(void *)columns->data, columns->len, warnings, error);
    if (!sheet || !sheet_read(sheet, read_node, &(Reading){cluster, catalog}, error))
        return NULL;
    if (!cluster->nodes->len) {
        error_set(error, ERROR_INPUT, "%s has no nodes; add a row for each below the header", path);
        return NULL;
    }
    return g_steal_pointer(&cluster);
}

void cluster_destroy(Cluster *cluster)
{
    if (!cluster)
        return;
    g_array_unref(cluster->nodes);
    g_array_unref(cluster->eras);
    g_free(cluster);
}

void cluster_add_node(Cluster *cluster, const ClusterNode *node)
{
    g_array_append_vals(cluster->nodes, node, 1);
}

void cluster_remove_node(Cluster *cluster, NodeId id)
{
    g_array_remove_index(cluster->nodes, id);
}

NodeId cluster_node_count(const Cluster *cluster)
{
    return (NodeId)cluster->nodes->len;
}

const ClusterNode *cluster_node(const Cluster *cluster, NodeId id)
{
    return &g_array_index(cluster->nodes, ClusterNode, id);
}

Engine *cluster_create_engine(const Cluster *cluster, const Catalog *catalog)
{
    Engine *engine = catalog_create_engine(catalog);
    for (NodeId id = 0; id < cluster_node_count(cluster); id++)
        cluster_set_node(cluster, id, false, engine);
    return engine;
}

void cluster_set_node(const Cluster *cluster, NodeId id, bool is_down, Engine *engine)
{
    cluster_set_node_state(cluster, id, &(NodeState){.is_closed = is_down}, engine);
}

/* A job of the run may be where outside work was. That work then takes an idle GPU instead. */
static void move_outside_work(GpuSpec *gpus, int64_t count, NodeId node, const Engine *engine)
{
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < count && gpus[i].taken && !engine_gpu_is_idle(engine, node, i);
             j++) {
            if (gpus[j].pool == gpus[i].pool && !gpus[j].taken && !gpus[j].failed &&
                engine_gpu_is_idle(engine, node, j)) {
                gpus[j].taken = true;
                gpus[i].taken = false;
            }
        }
    }
}

void cluster_set_node_state(const Cluster *cluster, NodeId id, const NodeState *state,
                            Engine *engine)
{
    const ClusterNode *node = cluster_node(cluster, id);
    g_autofree GpuSpec *gpus = g_new(GpuSpec, node->gpus);
    for (int64_t i = 0; i < node->gpus; i++)
        gpus[i] = (GpuSpec){.pool = cluster_gpu_pool(node, i),
                            .failed = state->gpus && state->gpus[i] == GPU_FAILED,
                            .taken = state->gpus && state->gpus[i] == GPU_TAKEN};
    move_outside_work(gpus, node->gpus, id, engine);
    NodeSpec spec = {.cpu_milli = node->cpu_milli,
                     .memory_mib = node->memory_mib,
                     .gpus = gpus,
                     .gpu_count = node->gpus,
                     .closed = state->is_closed || state->is_gone,
                     .drains = (const Drain *)(void *)node->drains->data,
                     .drain_count = node->drains->len,
                     .domains = (const int32_t *)(void *)node->domains->data,
                     .level_count = node->domains->len};
    engine_set_node(engine, id, &spec);
}
