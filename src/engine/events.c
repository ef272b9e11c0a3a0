/* What happens to jobs: they arrive, save their work, stop and end. */
#include "engine/admit.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/space.h"
#include "engine/usage.h"

static void adopt(Engine *engine, Job *job)
{
    job_create_replicas(job);
    usage_find_user(engine, job);
    bool is_new = g_hash_table_insert(engine->jobs, &job->spec.id, job);
    g_assert(is_new);
}

Reason engine_check(Engine *engine, const JobSpec *spec)
{
    layout_refresh(engine);
    g_autoptr(Job) job = job_create(engine, spec);
    return admit_check(engine, job);
}

Reason engine_submit(Engine *engine, const JobSpec *spec, Millis queued_at)
{
    layout_refresh(engine);
    Job *job = job_create(engine, spec);
    Reason refusal = admit_check(engine, job);
    if (refusal.code) {
        job_destroy(job);
        return refusal;
    }
    adopt(engine, job);
    job->queued_at = queued_at;
    lifecycle_enter(engine, job, PHASE_QUEUED);
    return refusal;
}

static void restore_replica(Engine *engine, Replica *replica, const Placement *placement)
{
    g_assert(placement->gpu_count == replica->card_count);
    replica->node = node_at(engine, placement->node);
    lifecycle_drop_claims_on(engine, replica->node);
    for (size_t i = 0; i < replica->card_count; i++) {
        g_assert((size_t)placement->gpus[i] < replica->node->card_count);
        replica->cards[i] = placement->gpus[i];
        PoolId pool = replica->node->cards[replica->cards[i]].spec.pool;
        if (pool != NO_ID)
            replica->job->pool = pool_at(engine, pool);
    }
}

void engine_restore(Engine *engine, const JobSpec *spec, const Run *run)
{
    Job *job = job_create(engine, spec);
    adopt(engine, job);
    for (size_t i = 0; i < job->replica_count; i++)
        restore_replica(engine, &job->replicas[i], &run->placement[i]);
    job->tier = job->pool && spec->class != CLASS_OPPORTUNISTIC ? run->tier : TIER_BORROWED;
    job->started_at = run->started_at;
    job->saved_at = run->saved_at;
    engine->now = MAX(engine->now, MAX(run->started_at, run->saved_at));
    space_take_all(engine, job, NOW, 1);
    if (run->deadline < NEVER) {
        job->reason = reason_new(REASON_NONE);
        job->reason.until = run->deadline;
        job->overdue_at = run->deadline + engine->rules.teardown;
        lifecycle_enter(engine, job, PHASE_STOPPING);
        return;
    }
    usage_put_back(engine, job);
    lifecycle_enter(engine, job, PHASE_RUNNING);
    if (job->tier == TIER_GUARANTEED)
        layout_dissolve(engine, job->pool);
    engine->round++;
}

static Job *job_at_time(Engine *engine, JobId id, Millis now)
{
    Job *job = job_find(engine, id);
    g_assert(job);
    engine->now = MAX(engine->now, now);
    return job;
}

void engine_checkpoint(Engine *engine, JobId id, Millis now)
{
    Job *job = job_at_time(engine, id, now);
    job->saved_at = engine->now;
    engine->round += engine->rebalancing_waits && job->tier == TIER_BORROWED;
}

void engine_requeue(Engine *engine, JobId id, Millis now)
{
    Job *job = job_at_time(engine, id, now);
    g_assert(job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING);
    lifecycle_release(engine, job);
    job->queued_at = engine->now;
    job->spared = false;
    lifecycle_enter(engine, job, PHASE_QUEUED);
}

void engine_remove(Engine *engine, JobId id, Millis now)
{
    lifecycle_release(engine, job_at_time(engine, id, now));
    g_hash_table_remove(engine->jobs, &id);
}
