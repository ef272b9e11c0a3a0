#include "engine/lifecycle.h"

#include "engine/cells.h"
#include "engine/elastic.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/queue.h"
#include "engine/space.h"
#include "engine/team.h"
#include "engine/usage.h"

enum {
    MOST_SETBACKS = 10
};

/* A stopping job is charged to nobody, but an heir's room stays kept. */
static void keep_room(Engine *engine, const Job *job, int sign)
{
    if (job->spec.is_heir && job->pool)
        TRAIL_ADD(&engine->trail, account_of(job->team, job->pool)->heirs_milli,
                  sign * job->gpu_milli);
}

void lifecycle_enter(Engine *engine, Job *job, Phase phase)
{
    job->phase = phase;
    job->team->extra_count += job->spec.is_extra;
    if (phase == PHASE_QUEUED) {
        queue_add(engine, job);
        return;
    }
    team_set_changed(engine, job->team);
    for (size_t i = 0; i < job->replica_count; i++) {
        Replica *replica = &job->replicas[i];
        replica->listed_on = replica->node;
        g_ptr_array_add(replica->node->replicas, replica);
    }
    if (phase == PHASE_STOPPING) {
        g_tree_insert(engine->stopping, job, job);
        keep_room(engine, job, 1);
        return;
    }
    space_note_change(engine, job);
    job->told_tier = job->tier;
    g_tree_insert(job->team->placed[job->told_tier], job, job);
    engine->opportunistic_count += job->spec.class == CLASS_OPPORTUNISTIC;
    if (phase == PHASE_CLAIMING)
        g_ptr_array_insert(engine->claims, (int)job_count_before(engine->claims, job), job);
    if (phase == PHASE_CLAIMING && !job->firm)
        g_tree_insert(engine->loose_claims, job, job);
    if (job_is_hold(job))
        job->pool->hold = job;
}

void lifecycle_leave(Engine *engine, Job *job)
{
    job->team->extra_count -= job->spec.is_extra;
    if (job->phase == PHASE_QUEUED) {
        queue_remove(engine, job);
        return;
    }
    team_set_changed(engine, job->team);
    for (size_t i = 0; i < job->replica_count; i++)
        g_ptr_array_remove(job->replicas[i].listed_on->replicas, &job->replicas[i]);
    team_wake_neighbours_of(engine, job);
    if (job->phase == PHASE_STOPPING) {
        g_tree_remove(engine->stopping, job);
        keep_room(engine, job, -1);
        return;
    }
    g_tree_remove(job->team->placed[job->told_tier], job);
    engine->opportunistic_count -= job->spec.class == CLASS_OPPORTUNISTIC;
    if (job->phase != PHASE_CLAIMING)
        return;
    g_ptr_array_remove_index(engine->claims, job_count_before(engine->claims, job));
    g_tree_remove(engine->loose_claims, job);
    EACH(Pool, pool, engine->pools)
        if (pool->hold == job)
            pool->hold = NULL;
    engine->round++;
}

static void vacate(Engine *engine, const Job *job)
{
    space_take_all(engine, job, NOW, -1);
    for (size_t i = 0; i < job->replica_count; i++)
        EACH(Replica, neighbour, job->replicas[i].node->replicas)
            neighbour->job->nodes_are_busy = false;
    engine->round++;
}

void lifecycle_release(Engine *engine, Job *job)
{
    if (job->counted) {
        cells_leave(engine, job);
        usage_lift(engine, job);
    }
    if (job->overdue)
        space_take_all(engine, job, SOON, -1);
    job->overdue = false;
    if (job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING)
        vacate(engine, job);
    lifecycle_leave(engine, job);
}

static void move_to(Engine *engine, Job *job, Phase phase)
{
    lifecycle_leave(engine, job);
    lifecycle_enter(engine, job, phase);
}

void lifecycle_claim(Engine *engine, Job *job, Reason reason)
{
    job->reason = reason;
    job->spared |= job->means == MEANS_HOLD;
    job->tried = NO_ROUND;
    job->nodes_are_busy = false;
    move_to(engine, job, PHASE_CLAIMING);
    queue_review_reason(engine, job);
}

void lifecycle_start(Engine *engine, Job *job)
{
    job->started_at = job->saved_at = engine->now;
    job->told_code = REASON_NONE;
    job->setbacks = 0;
    if (job->spared)
        job->team->starving_served_at = engine->now;
    job->started_in_pass = engine->pass;
    move_to(engine, job, PHASE_RUNNING);
    lifecycle_tell(engine, DECISION_START, job, reason_new(REASON_NONE));
    /* More borrowing by this team may be just what lets another rebalance. */
    engine->round += engine->rebalancing_waits && job->tier == TIER_BORROWED;
    engine->round += elastic_has_waiting_extras(job->team);
}

void lifecycle_drop_claim(Engine *engine, Job *job)
{
    g_assert(job->phase == PHASE_CLAIMING);
    lifecycle_release(engine, job);
    lifecycle_enter(engine, job, PHASE_QUEUED);
}

void lifecycle_drop_claims_on(Engine *engine, const Node *node)
{
    for (size_t i = node->replicas->len; i-- > 0; i = MIN(i, node->replicas->len)) {
        const Replica *replica = g_ptr_array_index(node->replicas, i);
        if (replica->job->phase == PHASE_CLAIMING)
            lifecycle_drop_claim(engine, replica->job);
    }
}

void lifecycle_give_notice(Engine *engine, Job *victim, Reason reason, int setbacks)
{
    reason.lost_ms = job_unsaved_ms(victim, engine->now);
    victim->reason = reason;
    victim->notices++;
    victim->lost_ms += reason.lost_ms;
    /* Patience doubles, or a claimant could go back and forth between slow victims for ever. */
    victim->overdue_at = reason.until + (engine->rules.teardown << MIN(setbacks, MOST_SETBACKS));
    /* If it was demoted for this very plan, nobody has heard of that. */
    victim->tier = victim->told_tier;
    move_to(engine, victim, PHASE_STOPPING);
    lifecycle_tell(engine, DECISION_PREEMPT, victim, reason);
    engine->round++;
}

void lifecycle_change_tier(Engine *engine, Job *job, Reason reason)
{
    move_to(engine, job, PHASE_RUNNING);
    lifecycle_tell(engine, DECISION_TIER, job, reason);
    engine->round++;
}

void lifecycle_tell(Engine *engine, DecisionKind kind, const Job *job, Reason reason)
{
    Decision decision = {kind, NO_ID, TIER_BORROWED, reason, reason_new(REASON_NONE)};
    if (job) {
        decision.job = job->spec.id;
        decision.tier = job->tier;
        decision.ownership = explain_ownership(engine, job);
    }
    g_array_append_val(engine->decisions, decision);
}
