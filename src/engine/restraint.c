#include "engine/restraint.h"

#include "engine/job.h"
#include "engine/lifecycle.h"

Reason restraint_on(const Engine *engine, const Job *job, Tier tier)
{
    Restraint least = tier == TIER_BORROWED ? RESTRAINT_NO_BORROWING : RESTRAINT_NO_STARTING;
    Reason reason = reason_new(REASON_NONE);
    for (const Team *team = job->team; team && job->gpu_milli; team = team->parent) {
        if (team->restraint < least || team->restrained_until <= MAX(engine->now, reason.until))
            continue;
        reason = job_reason(job, REASON_BUDGET_SPENT, NULL);
        reason.team = team->id;
        reason.until = team->restrained_until;
    }
    return reason;
}

Millis restraint_next_change(const Engine *engine)
{
    Millis next = NEVER;
    EACH(Team, team, engine->teams)
        if (team->restraint && team->restrained_until > engine->now)
            next = MIN(next, team->restrained_until);
    return next;
}

void engine_restrain(Engine *engine, TeamId team, Restraint restraint, Millis until)
{
    Team *spender = team_at(engine, team);
    if (spender->restraint == restraint && (!restraint || spender->restrained_until == until))
        return;
    spender->restraint = restraint;
    spender->restrained_until = until;
    engine->review_at = engine->now;
    /* A claim whose victims have had notice goes ahead, or they would stop for nothing. */
    g_autoptr(GPtrArray) claims = g_ptr_array_copy(engine->claims, NULL, NULL);
    EACH(Job, claim, claims)
        if ((!claim->firm || job_is_keeper(claim)) && restraint_on(engine, claim, claim->tier).code)
            lifecycle_drop_claim(engine, claim);
}
