/* One scheduling pass. */
#include "engine/borrowers.h"
#include "engine/claims.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/lifecycle.h"
#include "engine/owners.h"

static void expire_timers(Engine *engine)
{
    claims_give_up_on_overdue(engine);
    engine->round += engine->retry_at <= engine->now;
    if (engine->round != engine->settled_round) {
        /* Every waiting job is about to be tried, and sets these again if it needs them. */
        engine->retry_at = NEVER;
        engine->rebalancing_waits = false;
    }
}

static void tell_new_reasons(Engine *engine)
{
    for (size_t i = 0; i < engine->untold->len; i++) {
        Job *job = job_find(engine, g_array_index(engine->untold, JobId, i));
        if (!job || job->phase > PHASE_CLAIMING)
            continue;
        Reason reason = explain_wait(engine, job);
        if (reason.code != job->told_code)
            lifecycle_tell(engine, DECISION_WAIT, job, reason);
        job->told_code = reason.code;
    }
    g_array_set_size(engine->untold, 0);
}

static Decisions hand_over_decisions(Engine *engine)
{
    GArray *made = engine->decisions;
    engine->decisions = g_array_set_size(engine->returned, 0);
    engine->returned = made;
    return (Decisions){(const Decision *)(void *)made->data, made->len};
}

Decisions engine_schedule(Engine *engine, Millis now)
{
    engine->now = MAX(engine->now, now);
    layout_refresh(engine);
    expire_timers(engine);
    /* Whenever a step changes something, those before it get to go first again. */
    while (claims_settle(engine, TIER_GUARANTEED) || owners_serve(engine) ||
           claims_settle(engine, TIER_BORROWED) || borrowers_serve(engine))
        continue;
    engine->settled_round = engine->round;
    tell_new_reasons(engine);
    engine->pass++;
    return hand_over_decisions(engine);
}

Millis engine_next_timer(const Engine *engine)
{
    return MIN(engine->retry_at, claims_next_timer(engine));
}
