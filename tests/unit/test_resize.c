#include "unit.h"

#include "sim/node_list.h"
#include "sim/resize.h"

/* As from a ledger, in which it was away for a while. */
static void add_node(Cluster *cluster, Catalog *catalog, const char *name, Millis away)
{
    g_autoptr(GArray) gpus = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    g_array_append_vals(gpus, &(GpuGroup){"H100", .count = 8}, 1);
    const char *domains[8] = {0};
    NodeEntry entry = {name, gpus, UNLIMITED, UNLIMITED, NEVER, NEVER, domains};
    assert_true(node_list_add(cluster, catalog, &entry, NULL));
    ClusterNode *node = (ClusterNode *)cluster_node(cluster, cluster_node_count(cluster) - 1);
    node->states = g_array_new(FALSE, FALSE, sizeof(NodeState));
    g_array_append_vals(node->states, (NodeState[]){{0, .is_gone = true}, {away}}, 2);
}

TEST(the_nodes_that_were_there_longest_are_removed)
{
    g_autoptr(Catalog) catalog = catalog_create(policy_default());
    g_autoptr(Cluster) cluster = cluster_create();
    add_node(cluster, catalog, "steady", 0);
    add_node(cluster, catalog, "late", HOUR_MS);
    add_node(cluster, catalog, "latest", DAY_MS);
    assert_true(cluster_resize(cluster, catalog, &(NodeChange){.count = -2}, NULL, NULL));
    assert_int_equal(cluster_node_count(cluster), 1);
    assert_string_equal(cluster_node(cluster, 0)->name, "latest");
    assert_int_equal(catalog_pool_gpus(catalog, 0), 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nodes_that_were_there_longest_are_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
