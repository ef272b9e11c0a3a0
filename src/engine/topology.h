/* Keeps a job's replicas in one rack, zone or the like. */
#pragma once

#include "engine/state.h"

/* What the job asks for or, for an extra, what its core does. */
Topology topology_of(const Engine *engine, const Job *job);

/* True for any node if `domain` is NO_ID. */
bool topology_contains(const Node *node, int32_t level, int32_t domain);

typedef struct {
    int32_t id;
    int64_t gpu_milli;
    int64_t idle_milli;
} Domain;

/* The Domains that the job could go to in this pool (which may be NULL), those with the least idle
 * first, so that roomy ones stay roomy. The caller frees the array. */
GArray *topology_list_domains(const Engine *engine, const Job *job, const Pool *pool);
