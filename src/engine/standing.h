/* Where a job stands among the others: questions for explaining it to its owner. The caller frees
 * the arrays. */
#pragma once

#include "engine/engine.h"

/* Of a waiting job, among its team's; 1 is first. */
int64_t engine_place_in_line(const Engine *engine, JobId id);

/* Waiting jobs of one team that ask for the same. */
typedef struct {
    JobId first;
    int64_t count;
} WaitingGroup;

/* Each waiting job is in one. */
GArray *engine_waiting_groups(const Engine *engine);

/* A waiting job's reason may predate others' starts. This gives its numbers as they are now. */
Reason engine_renew_reason(Engine *engine, JobId id, Reason reason);

/* The PoolIds that the job accepts and its team may use, best first. For an extra, its core's. */
GArray *engine_usable_pools(Engine *engine, JobId id);

/* The JobIds that have a part of the team's guarantee in a pool, or a place kept in it. */
GArray *engine_guaranteed_jobs(const Engine *engine, TeamId team, PoolId pool);

/* What no job is on, of the GPUs that may be given out. */
typedef struct {
    int64_t milli;
    int64_t node_count;
    int64_t most_milli; /* on one node */
} Idleness;

Idleness engine_idleness(Engine *engine, PoolId pool);
