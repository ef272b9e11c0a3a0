/* A nodes file in each layout: ours, openb's, sinfo's and kubectl's. */
#include "fuzz/fuzz.h"
#include "sim/node_file.h"

void fuzz_target(const char *bytes, size_t size)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) warnings = fuzz_strings();
    g_autoptr(Catalog) catalog = catalog_create(fuzz_policy());
    g_autoptr(Cluster) cluster =
        node_file_read(fuzz_file("nodes", bytes, size), NULL, catalog, warnings, &error);
    if (!fuzz_check(cluster, &error))
        return;
    int64_t uncounted = 0;
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const ClusterNode *node = cluster_node(cluster, id);
        g_assert(node->gpus >= 0 && node->gpus <= MOST_GPUS_PER_NODE);
        g_assert(node->cpu_milli >= 0 && node->memory_mib >= 0);
        uncounted += node->gpus;
    }
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++)
        uncounted -= catalog_pool_gpus(catalog, pool);
    g_assert_cmpint(uncounted, ==, 0);
}
