/* Reads what a row of a jobs file asks for: replicas of equal size. */
#pragma once

#include "sim/layout.h"
#include "sim/tally.h"
#include "sim/trace.h"

typedef struct {
    MemoryWish wish;
    char *models;
    const Remark *remark; /* or NULL */
} RowShape;

void shape_clear(RowShape *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowShape, shape_clear)

/* Sets the job's replicas. A total with no count of nodes is divided into parts of at most
 * `node_gpus`. */
bool shape_read(Records *records, int64_t node_gpus, TraceJob *job, RowShape *shape,
                GError **error);
