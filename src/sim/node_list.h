/* Adds a node to a cluster and its GPUs to the catalog, whichever kind of file describes it. */
#pragma once

#include "sim/cluster.h"

typedef struct {
    const char *model;
    int64_t memory_mib; /* of each; or 0 */
    int64_t count;
} GpuGroup;

typedef struct {
    const char *name;
    const GArray *gpus; /* of GpuGroup */
    int64_t cpu_milli;  /* these four as in ClusterNode */
    int64_t memory_mib;
    Millis down_at;
    Millis up_at;
    const char **domains; /* by level of the policy's topology; each may be NULL */
} NodeEntry;

bool node_list_add(Cluster *cluster, Catalog *catalog, const NodeEntry *entry, GError **error);
