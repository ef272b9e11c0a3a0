/* What happens to jobs: they arrive, save their work, stop and end. */
#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/members.h"
#include "engine/mix.h"
#include "engine/space.h"
#include "engine/usage.h"

static void adopt(Engine *engine, Job *job)
{
    job_create_replicas(job);
    members_find(engine, job);
    mix_learn(engine, job);
    bool is_new = g_hash_table_insert(engine->jobs, &job->spec.id, job);
    g_assert(is_new);
}

Reason engine_check(Engine *engine, const JobSpec *spec)
{
    layout_refresh(engine);
    g_autoptr(Job) job = job_create(engine, spec);
    return alone_widen_and_admit(engine, job);
}

Reason engine_submit(Engine *engine, const JobSpec *spec, Millis queued_at)
{
    layout_refresh(engine);
    Job *job = job_create(engine, spec);
    Reason refusal = alone_widen_and_admit(engine, job);
    if (refusal.code) {
        job_destroy(job);
        return refusal;
    }
    adopt(engine, job);
    job->queued_at = queued_at;
    lifecycle_enter(engine, job, PHASE_QUEUED);
    return refusal;
}

/* A node may have fewer GPUs by now than its jobs hold. Those that are gone are then picked too. */
static int32_t freest_card(const Replica *replica, size_t picked, PoolId pool)
{
    const Node *node = replica->node;
    int32_t best = 0;
    int64_t most = INT64_MIN;
    for (int32_t i = 0; i < (int32_t)node->card_count; i++) {
        const Card *card = &node->cards[i];
        int64_t worth = card->free_milli[NOW] * 2 - card->spec.failed;
        if (card->spec.pool != pool)
            worth -= card->spec.pool == NO_ID ? MILLI : UNLIMITED;
        for (size_t other = 0; other < picked; other++)
            worth -= replica->cards[other] == i ? 2 * MILLI : 0;
        if (worth > most) {
            most = worth;
            best = i;
        }
    }
    return best;
}

static void restore_replica(Engine *engine, Replica *replica, const Placement *placement)
{
    Job *job = replica->job;
    Node *node = replica->node = node_at(engine, placement->node);
    lifecycle_drop_claims_on(engine, node);
    g_assert(!placement->gpus || placement->gpu_count == replica->card_count);
    if (!placement->gpus && !node->card_count)
        replica->card_count = 0;
    PoolId wanted = job_first_pool_on(engine, job, node);
    for (size_t i = 0; i < replica->card_count; i++) {
        replica->cards[i] = placement->gpus ? placement->gpus[i] : freest_card(replica, i, wanted);
        g_assert((size_t)replica->cards[i] < node->card_count);
        PoolId pool = placement->gpus ? node->cards[replica->cards[i]].spec.pool : wanted;
        if (pool != NO_ID)
            job->pool = pool_at(engine, pool);
    }
    space_take(engine, replica, NOW, 1);
}

void engine_restore(Engine *engine, const JobSpec *spec, const Run *run)
{
    Job *job = job_create(engine, spec);
    alone_widen_in_place(engine, job, run->placement);
    adopt(engine, job);
    for (size_t i = 0; i < job->replica_count; i++)
        restore_replica(engine, &job->replicas[i], &run->placement[i]);
    bool only_borrows = spec->class == CLASS_OPPORTUNISTIC && !spec->is_extra;
    job->tier = job->pool && !only_borrows ? run->tier : TIER_BORROWED;
    job->unproven_in_pass = run->tier_is_claimed ? engine->pass : 0;
    job->started_at = run->started_at;
    job->saved_at = run->saved_at;
    engine->now = MAX(engine->now, MAX(run->started_at, run->saved_at));
    if (run->deadline < NEVER) {
        job->reason = reason_new(REASON_NONE);
        job->reason.until = run->deadline;
        job->overdue_at = run->deadline + engine->rules.teardown;
        lifecycle_enter(engine, job, PHASE_STOPPING);
        return;
    }
    usage_put_back(engine, job);
    lifecycle_enter(engine, job, PHASE_RUNNING);
    if (job->pool && job->tier == TIER_GUARANTEED && !job->pool->stale &&
        !cells_enter_in_place(engine, job))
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
    if (job->phase == PHASE_RUNNING)
        space_note_change(engine, job);
    job->team->knows_loans = false;
    engine->round += engine->rebalancing_waits && job->tier == TIER_BORROWED;
}

void engine_amend(Engine *engine, JobId id, JobClass class, int32_t priority)
{
    Job *job = job_at_time(engine, id, engine->now);
    if (job->spec.is_extra)
        return;
    if (job->phase == PHASE_CLAIMING)
        lifecycle_drop_claim(engine, job);
    bool demoted = job->counted && job->tier == TIER_GUARANTEED && class == CLASS_OPPORTUNISTIC;
    if (demoted)
        cells_demote(engine, job);
    lifecycle_leave(engine, job);
    if (job->counted)
        usage_charge(engine, job, -1);
    job->spec.class = class;
    job->spec.priority = priority;
    if (job->counted)
        usage_charge(engine, job, 1);
    lifecycle_enter(engine, job, job->phase);
    if (demoted)
        lifecycle_tell(engine, DECISION_TIER, job, job_reason(job, REASON_OPPORTUNISTIC, NULL));
    engine->round++;
}

void engine_set_costly(Engine *engine, JobId id, bool costly)
{
    job_at_time(engine, id, engine->now)->costly = costly;
}

/* A question may have had the cells dealt again, and the job demoted, since the last pass. */
static void end_run(Engine *engine, Job *job)
{
    for (guint i = engine->decisions->len; i-- > 0;)
        if (g_array_index(engine->decisions, Decision, i).job == job->spec.id)
            g_array_remove_index(engine->decisions, i);
    lifecycle_release(engine, job);
}

void engine_requeue(Engine *engine, JobId id, Millis now)
{
    Job *job = job_at_time(engine, id, now);
    g_assert(job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING);
    end_run(engine, job);
    job->queued_at = engine->now;
    job->spared = false;
    lifecycle_enter(engine, job, PHASE_QUEUED);
}

void engine_remove(Engine *engine, JobId id, Millis now)
{
    end_run(engine, job_at_time(engine, id, now));
    g_hash_table_remove(engine->jobs, &id);
}
