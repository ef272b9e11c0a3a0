/* The hardware of a run. */
#pragma once

#include "policy/catalog.h"

/* Far above any real machine, and low enough that sums over a cluster stay exact. */
enum {
    MOST_CPUS = 1000000,
    MOST_MEMORY_MIB = 1000000000,
};

typedef enum {
    GPU_SOUND,
    GPU_FAILED,
    GPU_TAKEN, /* by work outside the run */
} GpuCondition;

/* What a node is like from one moment until its next state. */
typedef struct {
    Millis from;
    bool is_closed;
    bool is_gone; /* what runs on it is stopped */
    guint8 *gpus; /* a GpuCondition for each */
} NodeState;

/* The rules from one moment until the next era. */
typedef struct {
    Millis from;
    Catalog *catalog; /* with the same teams and pools as the run's; NULL to keep the last */
    bool is_paused;
} Era;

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
    GArray *pools;      /* of PoolId, for each GPU; NULL if all are in `pool` */
    GArray *states;     /* of NodeState, in order and not empty; or NULL */
} ClusterNode;

typedef struct Cluster Cluster;

Cluster *cluster_create(void);
void cluster_destroy(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_destroy)

/* Takes over what the node points to. The caller counts its GPUs in the catalog. */
void cluster_add_node(Cluster *cluster, const ClusterNode *node);
void cluster_remove_node(Cluster *cluster, NodeId id);

/* Takes over its catalog. Eras come in order. */
void cluster_add_era(Cluster *cluster, Era era);
const GArray *cluster_eras(const Cluster *cluster);

static inline PoolId cluster_gpu_pool(const ClusterNode *node, int64_t gpu)
{
    return node->pools ? g_array_index(node->pools, PoolId, gpu) : node->pool;
}

/* Nodes are numbered in file order. */
NodeId cluster_node_count(const Cluster *cluster);
const ClusterNode *cluster_node(const Cluster *cluster, NodeId id);

/* An engine that has all the nodes, and all of them up. */
Engine *cluster_create_engine(const Cluster *cluster, const Catalog *catalog);
void cluster_set_node(const Cluster *cluster, NodeId id, bool is_down, Engine *engine);
void cluster_set_node_state(const Cluster *cluster, NodeId id, const NodeState *state,
                            Engine *engine);
