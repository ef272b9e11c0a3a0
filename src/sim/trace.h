/* The jobs that a jobs file describes. docs/simulator.md has its columns. */
#pragma once

#include "policy/catalog.h"

/* What one spelling of the `model` column accepts, with one least memory. */
typedef struct {
    GArray *pools;  /* of PoolId, best first; NULL if there is no such model */
    bool are_equal; /* only the memory was asked for */
    GError *error;  /* says so, with the nearest */
} TraceModels;

typedef struct {
    const char *name;
    const TraceModels *models; /* NULL: any */
    const char *refusal;       /* why its team may not ask for this; or NULL */
    TeamId team;
    UserId user;
    JobClass class;
    int32_t priority;
    PodSet replicas;
    Millis submit;
    Millis duration;
    Millis time_limit; /* or NEVER */
    Millis max_wait;   /* or NEVER */
    Millis checkpoint; /* 0: it never saves */
    Millis stop_delay;
    Millis restart_cost;
} TraceJob;

typedef struct Trace Trace;

/* The catalog must have its hardware already. `warnings` is as for sheet_open(). */
Trace *trace_read(const char *path, Catalog *catalog, GPtrArray *warnings, GError **error);
void trace_destroy(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_destroy)

/* Jobs are numbered in file order, which is how the engine then breaks ties. */
JobId trace_job_count(const Trace *trace);
const TraceJob *trace_job(const Trace *trace, JobId id);

/* All that the scheduler may know of a job, whose model must exist. It points into the trace. */
JobSpec trace_job_spec(const Trace *trace, JobId id);
