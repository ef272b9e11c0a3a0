/* "With two more nodes like these", or fewer, without another nodes file. */
#pragma once

#include "sim/cluster.h"

typedef struct {
    int64_t count;     /* negative: so many fewer */
    int64_t gpus;      /* of each node; 0: as the cluster's have */
    const char *model; /* NULL: as the cluster's have */
} NodeChange;

/* "2", "2xH100" or "2x8xH100". The model points into the text. */
bool node_change_parse(const char *text, bool is_removal, NodeChange *change, GError **error);

/* "2 more H100 nodes". The caller frees it. */
char *node_change_describe(const NodeChange *change);

/* New nodes copy the last one that the change describes, and the last such nodes are the ones to
 * go. Call it before the jobs are read. `warnings` is as for sheet_open(). */
bool cluster_resize(Cluster *cluster, Catalog *catalog, const NodeChange *change,
                    GPtrArray *warnings, GError **error);
