/* Replays a trace through the engine, standing in for the nodes, the jobs and the clock. It keeps
 * no record: whatever happens is told to an observer. */
#pragma once

#include "sim/cluster.h"
#include "sim/trace.h"

typedef struct {
    const Catalog *catalog;
    const Cluster *cluster;
    const Trace *trace;
} Scenario;

/* Each lists the fields that it sets. All but the last three set `job`. */
typedef enum {
    SIM_SUBMIT,
    SIM_REJECT,  /* reason */
    SIM_WAIT,    /* reason, ownership */
    SIM_GIVE_UP, /* reason, ownership: why it was still waiting at its max_wait */
    SIM_START,   /* tier, footprint, ownership */
    SIM_TIER,    /* tier, footprint, reason */
    SIM_RESIZE,  /* footprint; if it shrinks, the reason or else the node that has failed */
    SIM_PREEMPT, /* reason */
    SIM_EVICT,   /* node: which has failed under it */
    SIM_STOP,    /* lost_gpu_hours */
    SIM_DROP,    /* it has stopped, and asked not to be requeued */
    SIM_FINISH,  /* lost_gpu_hours, timed_out */
    /* When the run is over, one of these for each job that has not ended. */
    SIM_LEFT_UNSUBMITTED,
    SIM_LEFT_WAITING, /* reason, ownership */
    SIM_LEFT_RUNNING,

    SIM_NODE_DOWN, /* node */
    SIM_NODE_UP,   /* node */
    SIM_SHORTFALL, /* reason */
} SimEventKind;

typedef struct {
    Placement place;
    Tier tier;
} SimReplica;

/* What a job holds. The further replicas of an elastic job come last. */
typedef struct {
    const SimReplica *replicas;
    size_t count;
    int64_t gpu_milli; /* of each */
} Footprint;

typedef struct {
    SimEventKind kind;
    Millis time;
    JobId job;
    NodeId node;
    Tier tier;
    Footprint footprint;
    Reason reason;
    Reason ownership;
    double lost_gpu_hours; /* of those since its start, how many did no work that is kept */
    bool timed_out;
    Engine *engine; /* in every event, for questions */
} SimEvent;

static inline bool sim_event_has_job(const SimEvent *event)
{
    return event->kind < SIM_NODE_DOWN;
}

/* Whether a failed node has taken replicas from a job. */
static inline bool sim_event_is_failure(const SimEvent *event)
{
    return event->kind == SIM_EVICT || (event->kind == SIM_RESIZE && event->node != NO_ID);
}

/* The event is valid during the call. */
typedef void (*SimObserver)(void *context, const SimEvent *event);

/* Runs until no job can make progress, or through the instant `until` (which may be NEVER).
 * Returns the time at which it ended. */
Millis simulation_run(const Scenario *scenario, Millis until, SimObserver observe, void *context);
