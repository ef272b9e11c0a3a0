/* A job's record, and the order of jobs in a team. */
#pragma once

#include "engine/state.h"

/* An extra is last in its team's line. */
#define EXTRA_PRIORITY INT32_MIN

/* Has no replicas yet, so that asking about an absurd job costs nothing. */
Job *job_create(const Engine *engine, const JobSpec *spec);
void job_resize(Job *job, size_t set, int64_t gpu_milli);
void job_create_replicas(Job *job);
void job_destroy(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_destroy)

Job *job_find(const Engine *engine, JobId id);

/* Rank: heirs, priority, the user's place, submit time, id. Negative if `a` goes first. */
int job_compare(const Job *a, const Job *b);

GTree *job_tree_create(void);
/* Leaves the users' places out, which mean nothing between teams. */
GTree *job_tree_create_for_all_teams(void);
/* The first job that ranks after `after`, or the very first if that is NULL. */
Job *job_tree_next(GTree *tree, const Job *after);
/* For loops that change the tree. */
GPtrArray *job_tree_list(GTree *tree);

/* For an array of all teams' jobs, in order: how many of them rank before the job. */
guint job_count_before(const GPtrArray *jobs, const Job *job);

/* The pools to try, best first. A job with no GPU has one, which is NULL. */
static inline size_t job_pool_count(const Engine *engine, const Job *job)
{
    if (!job->gpu_milli)
        return 1;
    return job->spec.pool_count ? job->spec.pool_count : engine->pools->len;
}

static inline Pool *job_pool(const Engine *engine, const Job *job, size_t index)
{
    if (!job->gpu_milli)
        return NULL;
    return pool_at(engine, job->spec.pool_count ? (size_t)job->spec.pools[index] : index);
}

/* The first that it accepts of those on the node, or NO_ID. */
PoolId job_first_pool_on(const Engine *engine, const Job *job, const Node *node);

/* False if the pool is dedicated to others. */
bool job_may_use(const Job *job, const Pool *pool);

/* Whether a replica with no GPU may run here: in a job with none, models say which nodes. */
bool job_accepts_node(const Engine *engine, const Job *job, const Node *node);

static inline const PodSet *job_set(const Job *job, size_t rank_by_size)
{
    return &job->spec.sets[job->largest_first[rank_by_size]];
}

static inline bool job_is_hold(const Job *job)
{
    return job->phase == PHASE_CLAIMING && job->means == MEANS_HOLD;
}

/* It stands in for a booking: see bookings.h. */
static inline bool job_is_keeper(const Job *job)
{
    return job->spec.id < NO_ID;
}

static inline Millis job_grace(const Engine *engine, const Job *job)
{
    return MAX(MIN(job->spec.grace, engine->rules.max_grace), engine->rules.grace);
}

/* An elastic job carries on without an extra, and loses nothing. */
static inline Millis job_unsaved_ms(const Job *job, Millis at)
{
    return job->spec.is_extra ? 0 : at - job->saved_at;
}

/* When a running standard job can first have notice. */
static inline Millis job_safe_until(const Engine *engine, const Job *job)
{
    return CLAMP(job->started_at + engine->rules.min_runtime, engine->now, NEVER);
}

/* When a borrower can last be rebalanced, whatever its team's share; -NEVER if not at all. */
static inline Millis job_rebalanceable_until(const Engine *engine, const Job *job)
{
    if (job->spec.class != CLASS_STANDARD || !job->gpu_milli || job->spared)
        return -NEVER;
    if (job->phase != PHASE_RUNNING)
        return NEVER;
    Millis until = job->saved_at + engine->rules.max_loss;
    return job_safe_until(engine, job) <= until ? until : -NEVER;
}

/* Whether it has lost so much to preemption that borrowing does it more harm than good. */
static inline bool job_has_lost_too_much(const Engine *engine, const Job *job)
{
    return job->notices > 1 && job->lost_ms >= engine->rules.stop_borrowing_after &&
           job->spec.class == CLASS_STANDARD;
}

/* A reason about this job: its team, its size, and a pool (which may be NULL). */
static inline Reason job_reason(const Job *job, ReasonCode code, const Pool *pool)
{
    Reason reason = reason_new(code);
    reason.team = job->team->id;
    reason.pool = pool_id(pool);
    reason.wanted = job->gpu_milli;
    return reason;
}
