/* Keeps the nodes of a run, and describes them to the engine. */
#include "sim/cluster.h"

struct Cluster {
    GArray *nodes;
    GArray *eras;
};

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
