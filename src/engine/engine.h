/* The scheduler: events and the time go in, decisions come out. It has no clock, I/O or globals,
 * so a simulation shows what a cluster will do. docs/scheduling.md has the rules that it keeps.
 *
 * Report everything that has happened, call engine_schedule(), and carry out what it returns.
 * Call it again after each further event, and at engine_next_timer().
 *
 * Ids must be valid and jobs in the state that a call expects: the engine asserts this, so
 * callers check what users give them. A time before one already seen counts as that one. */
#pragma once

#include <glib.h>

#include "engine/reason.h"
#include "engine/types.h"

typedef struct Engine Engine;

Engine *engine_create(const EngineConfig *config);
void engine_destroy(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_destroy)

/* An independent engine that, given the same events, makes the same decisions. */
Engine *engine_copy(Engine *engine);

/* The same at a cost that doesn't grow with the queue: if far more than `most` jobs wait, it has
 * only the front of each line. It decides the same until the last of some front starts. */
Engine *engine_copy_front(Engine *engine, size_t most);

/* ---- The cluster ---- */

/* Replaces the rules and teams, and stops no job. Teams and pools keep their ids; more may be
 * added. */
void engine_configure(Engine *engine, const EngineConfig *config);

/* Adds a node (ids count up from 0) or changes one. Jobs on it stay until they are reported. */
void engine_set_node(Engine *engine, NodeId id, const NodeSpec *spec);

/* Needed only if pod sets have constraints. Set it again whenever its answers change. */
void engine_set_node_filter(Engine *engine, NodeFilter filter, void *context);

/* The CPUs and memory that work outside the engine takes on a node. Cheap, unlike a new spec. */
void engine_set_node_load(Engine *engine, NodeId id, int64_t cpu_milli, int64_t memory_mib);

/* While paused, nothing is preempted. Notice that has been given stands. */
void engine_set_paused(Engine *engine, bool paused);

typedef enum {
    RESTRAINT_NONE,
    RESTRAINT_NO_BORROWING,
    RESTRAINT_NO_STARTING,
} Restraint;

/* For a team whose budget is spent, and its descendants. It stops no job, and lapses at `until`. */
void engine_restrain(Engine *engine, TeamId team, Restraint restraint, Millis until);

/* ---- Events ---- */

/* Why the job could never run, even with every node idle and healthy; or REASON_NONE. */
Reason engine_check(Engine *engine, const JobSpec *spec);

/* Queues a job, unless engine_check() has a reason: that is then returned, and nothing changes. */
Reason engine_submit(Engine *engine, const JobSpec *spec, Millis queued_at);

/* A job that is already running, as found after a restart. */
typedef struct {
    Tier tier;
    const Placement *placement; /* one for each replica; all its GPUs are in one pool */
    Millis started_at;
    Millis saved_at;      /* its last checkpoint, or its start */
    Millis deadline;      /* if it has had notice; otherwise NEVER */
    bool tier_is_claimed; /* by the job itself: it is demoted unless it fits the private cluster */
} Run;

/* Takes the placement as a fact, whatever the policy says. Rebuilding an engine is this for each
 * running job and engine_submit() for each waiting one.
 *
 * Where Placement.gpus is NULL, the engine picks the freest GPUs of the first accepted pool that
 * the node has. A protected job that is restored as borrowed is charged to its team, promoted when
 * it can be, and never preempted: that suits work which someone else has placed. */
void engine_restore(Engine *engine, const JobSpec *spec, const Run *run);

/* A running job has saved its work, which makes it a cheaper victim. */
void engine_checkpoint(Engine *engine, JobId id, Millis now);

/* Changes a job's class and priority. One that becomes opportunistic loses its guarantee. */
void engine_amend(Engine *engine, JobId id, JobClass class, int32_t priority);

/* A job that is costly to disturb is preempted only if no plan does without it. */
void engine_set_costly(Engine *engine, JobId id, bool costly);

/* A running or stopping job is gone from its GPUs and wants to run again, from its old place in
 * line. */
void engine_requeue(Engine *engine, JobId id, Millis now);

/* A job has ended, or waits no longer. */
void engine_remove(Engine *engine, JobId id, Millis now);

/* ---- Decisions ---- */

typedef enum {
    DECISION_START, /* at engine_job_replica(); if borrowed, `ownership` says why */
    DECISION_WAIT,  /* on joining the queue, and soon after the reason changes for a line's head */
    DECISION_PREEMPT,   /* give notice; the GPUs stay taken until the job is requeued or removed */
    DECISION_TIER,      /* a running job's tier changes; a demotion has a `reason` */
    DECISION_SHORTFALL, /* no job: guarantees shrink to the healthy GPUs, or are whole again */
} DecisionKind;

typedef struct {
    DecisionKind kind;
    JobId job;
    Tier tier;
    Reason reason;
    Reason ownership; /* why a waiting or borrowed job isn't on its team's own GPUs */
} Decision;

typedef struct {
    const Decision *items;
    size_t count;
    bool unfinished;
} Decisions;

/* Decides until nothing changes. The result is in order, and stays valid until the next call of
 * this function; events may be reported while going through it. */
Decisions engine_schedule(Engine *engine, Millis now);

/* For a caller whose victims may stop in no time. Returns `unfinished` once notice is given, so
 * that they can be back in line before others are served. Call it again in the same instant. */
Decisions engine_schedule_until_notice(Engine *engine, Millis now);

/* When engine_schedule() may decide something with no new event, or NEVER. */
Millis engine_next_timer(const Engine *engine);

/* ---- Questions ---- */

typedef enum {
    JOB_WAITING,
    JOB_RUNNING,
    JOB_STOPPING,
} JobState;

typedef struct {
    JobState state;
    Tier tier;   /* unless waiting */
    PoolId pool; /* unless waiting; NO_ID for a job with no GPU */
    size_t replica_count;
    bool has_place;   /* it waits, but for a place that is kept for it */
    Reason reason;    /* why it waits or is stopping; may lack events that no pass has seen */
    Reason ownership; /* as in Decision */
} JobStatus;

bool engine_has_job(const Engine *engine, JobId id);
JobStatus engine_job(Engine *engine, JobId id);

/* For a job that runs, is stopping or `has_place`; valid until the next event or pass. */
Placement engine_job_replica(const Engine *engine, JobId id, size_t replica);

/* The JobIds of those that run or are stopping there, in order. The caller frees the array. */
GArray *engine_jobs_on(const Engine *engine, NodeId node);

/* Whether no job that runs or is stopping has any of this GPU. */
bool engine_gpu_is_idle(const Engine *engine, NodeId node, size_t gpu);

typedef struct {
    int64_t gpus;
    int64_t healthy_gpus;
    int64_t promised_gpus;
    int64_t idle_milli;
} PoolStatus;

PoolStatus engine_pool(Engine *engine, PoolId id);

/* A team by itself, without its descendants and what it has handed to them. */
typedef struct {
    int64_t promised_gpus;
    int64_t owned_gpus; /* less than promised during a shortfall */
    int64_t guaranteed_milli;
    int64_t borrowed_milli;
    int64_t stopping_milli; /* of jobs that have notice, and are in neither of those */
    int64_t booked_gpus;    /* part of what it owns now, and not of what it is promised */
} TeamStatus;

TeamStatus engine_team(Engine *engine, TeamId team, PoolId pool);

/* The fading average of what a team by itself has borrowed, in thousandths of a GPU at their cost.
 * To carry it over to a rebuilt engine, set it once the running jobs are restored. */
double engine_recent_borrowing(const Engine *engine, TeamId team, Millis now);
void engine_set_recent_borrowing(Engine *engine, TeamId team, double milli, Millis at);

/* One piece of a private cluster: GPUs that are together on a node. */
typedef struct {
    int32_t gpus;
    bool whole_node; /* all the GPUs that such a node has in the pool */
} Holding;

/* A team's private cluster with every node healthy: Holdings, largest first. The caller frees
 * the array. */
GArray *engine_private_cluster(Engine *engine, TeamId team, PoolId pool);
