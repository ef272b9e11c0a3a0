#include "sim/node_list.h"

enum {
    MOST_POOLS = 1000,
    MOST_NODES = 100000,
};

static bool check_size(const Cluster *cluster, const NodeEntry *entry, GError **error)
{
    int64_t gpus = 0;
    for (guint i = 0; i < entry->gpus->len; i++)
        gpus += g_array_index(entry->gpus, GpuGroup, i).count;
    if (gpus > MOST_GPUS_PER_NODE)
        return error_set(error, ERROR_INPUT, "a node can have up to %d GPUs", MOST_GPUS_PER_NODE);
    return cluster_node_count(cluster) < MOST_NODES ||
           error_set(error, ERROR_INPUT, "a cluster can have up to %d nodes", MOST_NODES);
}

bool node_list_add(Cluster *cluster, Catalog *catalog, const NodeEntry *entry, GError **error)
{
    if (!check_size(cluster, entry, error))
        return false;
    g_autoptr(GArray) pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    for (guint i = 0; i < entry->gpus->len; i++) {
        const GpuGroup *group = &g_array_index(entry->gpus, GpuGroup, i);
        if (!group->count)
            continue;
        PoolId pool =
            catalog_add_gpus(catalog, entry->name, group->model, group->memory_mib, group->count);
        if (pool >= MOST_POOLS)
            return error_set(error, ERROR_INPUT,
                             "there are over %d models and sizes of GPU; check that this is the "
                             "right column",
                             MOST_POOLS);
        for (int64_t gpu = 0; gpu < group->count; gpu++)
            g_array_append_val(pools, pool);
    }
    ClusterNode node = {.name = g_strdup(entry->name),
                        .pool = pools->len ? g_array_index(pools, PoolId, 0) : NO_ID,
                        .gpus = pools->len,
                        .cpu_milli = entry->cpu_milli,
                        .memory_mib = entry->memory_mib,
                        .down_at = entry->down_at,
                        .up_at = entry->up_at,
                        .drains = catalog_drains(catalog, entry->name),
                        .domains = g_array_new(FALSE, FALSE, sizeof(int32_t))};
    if (entry->gpus->len > 1 && pools->len)
        node.pools = g_steal_pointer(&pools);
    for (int32_t level = 0; level < (int32_t)catalog_policy(catalog)->levels->len; level++) {
        int32_t domain = catalog_domain(catalog, level, entry->domains[level]);
        g_array_append_val(node.domains, domain);
    }
    cluster_add_node(cluster, &node);
    return true;
}
