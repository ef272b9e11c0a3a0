/* Makes a plan final: plan_carry_out() of plan.h. */
#include "engine/elastic.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/plan.h"
#include "engine/team.h"
#include "engine/usage.h"
#include "engine/victims.h"

static Reason reason_for(const Plan *plan, const Job *victim)
{
    const Job *job = plan->job;
    if (job_is_keeper(job))
        return job_reason(job, REASON_BOOKING, plan->pool);
    ReasonCode code = REASON_REBALANCE;
    if (victim->team == job->team && victim->spec.priority < job->spec.priority)
        code = REASON_PRIORITY;
    else if (plan->tier == TIER_GUARANTEED)
        code = REASON_RECLAIM;
    else if (victim->spec.class == CLASS_OPPORTUNISTIC)
        code = REASON_YIELD;
    Reason reason = job_reason(job, code, plan->pool);
    reason.job = job->spec.id;
    return reason;
}

static void give_notice(const Plan *plan, Job *victim)
{
    Reason reason = reason_for(plan, victim);
    reason.until = plan->engine->now + job_grace(plan->engine, victim);
    lifecycle_give_notice(plan->engine, victim, reason, plan->job->setbacks);
}

/* Victims get notice together or not at all, so that none of them idles GPUs waiting for the
 * others. Until then they run on, and the claim on their place keeps others from following. */
static void displace(const Plan *plan, Job *victim, bool firm)
{
    if (victim->phase == PHASE_CLAIMING)
        lifecycle_drop_claim(plan->engine, victim);
    else if (firm)
        give_notice(plan, victim);
    else
        usage_put_back(plan->engine, victim);
}

static void claim(const Plan *plan, bool firm)
{
    Job *job = plan->job;
    ReasonCode waits = plan->means == MEANS_HOLD ? REASON_HOLDING : REASON_MIN_RUNTIME;
    Reason reason = job_reason(job, firm ? REASON_VICTIMS_STOPPING : waits, plan->pool);
    reason.until = firm ? plan->engine->now + victims_longest_grace(plan->engine, plan->victims)
                        : plan->ready_at;
    job->firm = firm;
    job->ready_at = plan->ready_at;
    job->reach = plan->reach;
    lifecycle_claim(plan->engine, job, reason);
}

void plan_carry_out(Plan *plan)
{
    Engine *engine = plan->engine;
    g_assert(!engine->trail.depth);
    bool firm = plan->means != MEANS_HOLD && plan->ready_at <= engine->now;
    for (size_t i = 0; plan->victims && i < plan->victims->len; i++)
        displace(plan, g_ptr_array_index(plan->victims, i), firm);

    for (size_t i = 0; plan->demoted && i < plan->demoted->len; i++) {
        Job *other = g_ptr_array_index(plan->demoted, i);
        team_wake_neighbours_of(engine, other); /* even if promoted again, maybe in another cell */
        if (other->phase == PHASE_CLAIMING)
            lifecycle_drop_claim(engine, other);
        else if (other->tier != other->told_tier)
            lifecycle_change_tier(engine, other, reason_for(plan, other));
    }

    for (size_t i = 0; plan->victims && i < plan->victims->len; i++) {
        const Job *victim = g_ptr_array_index(plan->victims, i);
        if (victim->phase == PHASE_STOPPING && !victim->spec.is_extra)
            elastic_stop_extras(engine, victim, plan->job->setbacks);
    }

    if (plan->job->phase == PHASE_RUNNING)
        lifecycle_change_tier(engine, plan->job, reason_new(REASON_NONE));
    else if (plan->means == MEANS_FREE)
        lifecycle_start(engine, plan->job);
    else
        claim(plan, firm);
}
