/* One scheduling pass. */
#include "engine/bookings.h"
#include "engine/borrowers.h"
#include "engine/claims.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/owners.h"
#include "engine/queue.h"
#include "engine/refusal.h"
#include "engine/restraint.h"
#include "engine/team.h"

/* One ending can change the reason of thousands of lines, and the next change it back. */
enum {
    LINES_REVIEWED_PER_PASS = 16
};

static void review_teams(Engine *engine)
{
    team_set_all_changed(engine);
    engine->round++;
    engine->review_at = MIN(restraint_next_change(engine), bookings_next_change(engine));
}

static void expire_timers(Engine *engine)
{
    if (engine->review_at <= engine->now)
        review_teams(engine);
    claims_give_up_on_overdue(engine);
    engine->round += engine->retry_at <= engine->now;
    if (engine->round != engine->settled_round) {
        /* Every waiting job is about to be tried, and sets these again if it needs them. */
        engine->retry_at = NEVER;
        engine->rebalancing_waits = false;
    }
}

static void review_some_lines(Engine *engine)
{
    for (int i = 0; i < LINES_REVIEWED_PER_PASS; i++) {
        Line *line = g_queue_peek_head(&engine->lines);
        if (!line || line->reviewed == engine->round)
            return;
        line->reviewed = engine->round;
        g_queue_push_tail_link(&engine->lines, g_queue_pop_head_link(&engine->lines));
        queue_review_reason(engine, line->head);
    }
}

static void tell_new_reasons(Engine *engine)
{
    for (size_t i = 0; i < engine->untold->len; i++) {
        Job *job = job_find(engine, g_array_index(engine->untold, JobId, i));
        if (!job || job->phase > PHASE_CLAIMING)
            continue;
        if (job->line)
            refusal_renew(engine, job->line);
        Reason reason = explain_wait(engine, job);
        if (reason.code != job->told_code)
            lifecycle_tell(engine, DECISION_WAIT, job, reason);
        job->told_code = reason.code;
    }
    g_array_set_size(engine->untold, 0);
}

static Decisions hand_over_decisions(Engine *engine, bool unfinished)
{
    GArray *made = engine->decisions;
    engine->decisions = g_array_set_size(engine->returned, 0);
    engine->returned = made;
    return (Decisions){(const Decision *)(void *)made->data, made->len, unfinished};
}

/* Whenever a step changes something, those before it get to go first again. */
static bool take_step(Engine *engine)
{
    return claims_settle(engine, TIER_GUARANTEED) || owners_serve(engine) ||
           claims_settle(engine, TIER_BORROWED) || borrowers_serve(engine);
}

static Decisions run_pass(Engine *engine, Millis now, bool until_notice)
{
    engine->now = MAX(engine->now, now);
    layout_refresh(engine);
    expire_timers(engine);
    int stopping = g_tree_nnodes(engine->stopping);
    bool unfinished = false;
    while (!unfinished && take_step(engine))
        unfinished = until_notice && g_tree_nnodes(engine->stopping) > stopping;
    if (unfinished) {
        engine->round++;
    } else {
        engine->settled_round = engine->round;
        review_some_lines(engine);
        tell_new_reasons(engine);
    }
    engine->pass++;
    return hand_over_decisions(engine, unfinished);
}

Decisions engine_schedule(Engine *engine, Millis now)
{
    return run_pass(engine, now, false);
}

Decisions engine_schedule_until_notice(Engine *engine, Millis now)
{
    return run_pass(engine, now, true);
}

Millis engine_next_timer(const Engine *engine)
{
    Millis next = claims_next_timer(engine);
    next = MIN(next, MIN(engine->retry_at, engine->review_at));
    EACH(Pool, pool, engine->pools)
        next = MIN(next, pool->changes_at);
    return next;
}
