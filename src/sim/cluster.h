/* The hardware that a nodes file describes. docs/simulator.md has its columns. */
#pragma once

#include "policy/catalog.h"

/* Far above any real machine, and low enough that sums over a cluster stay exact. */
enum {
    MOST_CPUS = 1000000,
    MOST_MEMORY_MIB = 1000000000,
};

typedef struct {
    char *name;
    PoolId pool; /* NO_ID if it has no GPU */
    int64_t gpus;
    int64_t cpu_milli;  /* or UNLIMITED */
    int64_t memory_mib; /* or UNLIMITED */
    Millis down_at;     /* or NEVER */
    Millis up_at;       /* or NEVER */
    GArray *drains;     /* of Drain */
    GArray *domains;    /* of int32_t, by level of the topology */
} ClusterNode;

typedef struct Cluster Cluster;

/* Adds its GPUs to the catalog. `warnings` is as for sheet_open(). */
Cluster *cluster_read(const char *path, Catalog *catalog, GPtrArray *warnings, GError **error);
void cluster_destroy(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_destroy)

/* Takes over what the node points to. The caller counts its GPUs in the catalog. */
void cluster_add_node(Cluster *cluster, const ClusterNode *node);
void cluster_remove_node(Cluster *cluster, NodeId id);

/* Nodes are numbered in file order. */
NodeId cluster_node_count(const Cluster *cluster);
const ClusterNode *cluster_node(const Cluster *cluster, NodeId id);

/* An engine that has all the nodes, and all of them up. */
Engine *cluster_create_engine(const Cluster *cluster, const Catalog *catalog);
void cluster_set_node(const Cluster *cluster, NodeId id, bool is_down, Engine *engine);
