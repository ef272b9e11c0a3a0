/* The jobs of a run. */
#pragma once

#include "policy/catalog.h"

/* September 2001. No trace's own clock runs this long, so later times are seconds since 1970. */
#define CALENDAR_FROM (1000000000 * SECOND_MS)

/* What one spelling of the `model` column accepts, with one least memory. */
typedef struct {
    GArray *pools;       /* of PoolId, best first; NULL if there is no such model */
    bool are_equal;      /* only the memory was asked for */
    int64_t share_milli; /* of one of their GPUs, if that memory is all that the job takes */
    GError *error;       /* says so, with the nearest */
} TraceModels;

typedef struct {
    const char *name;
    const TraceModels *models; /* NULL: any */
    const char *refusal;       /* why its team may not ask for this; or NULL */
    TeamId team;
    UserId user;
    JobClass class;
    int32_t priority;
    PodSet replicas; /* the least that it runs with */
    PodSet extra;    /* one more */
    int32_t extra_count;
    Topology topology;
    bool requeue;
    Millis grace; /* asked for; or 0 */
    Millis submit;
    Millis duration;
    Millis time_limit; /* or NEVER */
    Millis max_wait;   /* or NEVER */
    Millis checkpoint; /* 0: it never saves */
    Millis stop_delay;
    Millis restart_cost;
    bool keeps_work;     /* it saves when it is stopped, so it loses only its restart_cost */
    bool never_preempts; /* as in JobSpec */
    Millis cancelled_at; /* from then on it waits for no further run; or 0 */
} TraceJob;

/* What a job says of its GPUs' memory. */
typedef struct {
    int64_t memory_mib;
    bool is_share; /* it takes that much; otherwise it is the least that a GPU must have */
} MemoryWish;

typedef struct Trace Trace;

Trace *trace_create(void);
void trace_destroy(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_destroy)

/* For TraceJob.models: "H100|A100" or "", with a least memory or 0. The trace keeps the result. */
const TraceModels *trace_find_models(Trace *trace, const Catalog *catalog, const char *spelling,
                                     int64_t gpu_memory_mib);
const TraceModels *trace_find_wish(Trace *trace, const Catalog *catalog, const char *spelling,
                                   MemoryWish wish);
/* Why the job's team may not ask for it, in words that the trace keeps; or NULL. */
const char *trace_find_refusal(Trace *trace, const Catalog *catalog, const TraceJob *job);
/* Copies the name, and sets `extra`. */
void trace_add_job(Trace *trace, TraceJob job);

/* Whether its clock is that of the calendar. */
bool trace_has_dates(const Trace *trace);
void trace_set_dated(Trace *trace);

/* Jobs are numbered in file order, which is how the engine then breaks ties. */
JobId trace_job_count(const Trace *trace);
const TraceJob *trace_job(const Trace *trace, JobId id);
TraceJob *trace_edit_job(Trace *trace, JobId id);

/* To the engine, each further replica of an elastic job is a job with an id of its own. */
JobId trace_extra_id(const Trace *trace, JobId job, int32_t index);
/* The index of an extra among its job's; NO_ID for any other id. */
int32_t trace_extra_index(const Trace *trace, JobId id);
/* The job that an extra is part of; any other id stays as it is. */
JobId trace_whole_job(const Trace *trace, JobId id);

/* All that the scheduler may know of a job or an extra, whose model must exist. It points into the
 * trace. */
JobSpec trace_job_spec(const Trace *trace, JobId id);
