/* For a NodeFilter whose answer depends on what runs where: how the cluster in the plan being
 * tried differs from the one that the caller knows. Valid only during the filter's call. */
#pragma once

#include "engine/types.h"

/* A replica that the caller hasn't been told to start: one of the job being placed, of a job
 * started earlier in this pass, or of one whose place is kept for it. */
typedef struct {
    JobId job;
    int32_t constraint;
    NodeId node;
    PoolId pool; /* or NO_ID */
} Arrival;

typedef void (*ArrivalVisitor)(void *context, const Arrival *arrival);

/* Those on one node, or everywhere if `node` is NO_ID; in no particular order. */
void trial_each_arrival(const Trial *trial, NodeId node, ArrivalVisitor visitor, void *context);

/* The job being placed, and the pool that it is tried in or NO_ID. */
JobId trial_job(const Trial *trial);
PoolId trial_pool(const Trial *trial);

/* The position of the node's first GPU in this pool, or NO_ID. */
int32_t trial_first_gpu(const Trial *trial, NodeId id, PoolId pool);

/* Whether this job, which may be any id, will be gone before the replica starts. */
bool trial_is_leaving(const Trial *trial, JobId job);
