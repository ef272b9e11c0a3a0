#include "engine/claims.h"

#include "engine/borrowers.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/plan.h"
#include "engine/space.h"

static bool start_in_place(Engine *engine, Job *job)
{
    TrailMark mark = trail_begin(&engine->trail);
    space_take_all(engine, job, NOW, 1);
    if (!trail_end(&engine->trail, mark, !space_is_overdrawn(job, NOW)))
        return false;
    lifecycle_start(engine, job);
    return true;
}

static bool awaits_min_runtime(const Job *job)
{
    return !job->firm && !job_is_hold(job);
}

/* Nobody has had notice yet, so the plan can still change for one that is ready sooner. When its
 * time has come, the place that it kept is there to be found again. */
static bool plan_again(Engine *engine, Job *job)
{
    bool due = job->ready_at <= engine->now;
    g_auto(Plan) plan = plan_create(engine, job, job->pool, job->tier, job->means);
    plan.reach = job->reach;
    TrailMark mark = trail_begin(&engine->trail);
    bool better = plan_make(&plan) && (due || plan.ready_at < job->ready_at);
    if (trail_end(&engine->trail, mark, better))
        plan_carry_out(&plan);
    else if (due)
        lifecycle_drop_claim(engine, job);
    return better || due;
}

static bool settle(Engine *engine, Job *job)
{
    if (job_is_hold(job))
        return borrowers_try(engine, job, NULL);
    return (job->firm && start_in_place(engine, job)) ||
           plan_try(engine, job, job->pool, job->tier, MEANS_FREE, NULL) ||
           (!job->firm && plan_again(engine, job));
}

bool claims_settle(Engine *engine, Tier tier)
{
    bool changed = false;
    for (Job *job = NULL; (job = job_tree_next(engine->claims, job));) {
        bool due = awaits_min_runtime(job) && job->ready_at <= engine->now;
        if (job->tier != tier || (job->tried == engine->round && !due))
            continue;
        job->tried = engine->round;
        changed |= settle(engine, job);
    }
    return changed;
}

static Millis overdue_at(const Engine *engine, const Job *victim)
{
    return victim->overdue ? NEVER : victim->reason.until + engine->rules.teardown;
}

void claims_give_up_on_overdue(Engine *engine)
{
    Job *victim;
    EACH_JOB(victim, engine->stopping) {
        if (overdue_at(engine, victim) > engine->now)
            continue;
        victim->overdue = true;
        space_take_all(engine, victim, SOON, 1);
        for (size_t i = 0; i < victim->replica_count; i++)
            lifecycle_drop_claims_on(engine, victim->replicas[i].node);
    }
}

Millis claims_next_timer(const Engine *engine)
{
    Millis next = NEVER;
    Job *job;
    EACH_JOB(job, engine->stopping)
        next = MIN(next, overdue_at(engine, job));
    EACH_JOB(job, engine->claims)
        if (awaits_min_runtime(job))
            next = MIN(next, job->ready_at);
    return next;
}
