/* The state of a run, which simulation.c drives and life.c changes for one job at a time.
 *
 * A job has at most one appointment: to give up while it waits, to save or finish while it runs,
 * and to stop once it has notice. An extra has only the last kind. */
#pragma once

#include "policy/budget.h"
#include "sim/agenda.h"
#include "sim/simulation.h"
#include "sim/work.h"

typedef enum {
    PHASE_UNSUBMITTED,
    PHASE_WAITING,
    PHASE_RUNNING,
    PHASE_STOPPING,
    PHASE_ENDED,
} Phase;

/* What the engine knows as one job: a job's least replicas, or an extra. */
typedef struct {
    Phase phase;
    Tier tier;
    Appointment next;
} Part;

typedef struct {
    Part part;
    SimEvent leaving; /* the resize to tell of once it has stopped */
} Extra;

typedef struct {
    Part core;
    Extra *extras; /* from its arrival to its end */
    int32_t extra_count;
    bool has_started;
    int64_t gpu_milli; /* that each replica holds */
    Work work;
} Progress;

typedef struct {
    const Cluster *cluster;
    const Trace *trace;
    const Policy *policy;
    SimObserver observe;
    void *context;

    Engine *engine;
    Budgets *budgets;
    Agenda *agenda;
    Millis now;
    Appointment timer;    /* the engine's, or the budgets' */
    Progress *jobs;       /* by JobId */
    guint *states_passed; /* by NodeId */
    GArray *arrivals;     /* of JobId, the last to arrive first */
    JobId unended_count;
    SimEvent resize; /* not told yet, so that one event covers many extras; or its job is NO_ID */
} Simulation;
