#include "engine/claims.h"

#include "engine/bookings.h"
#include "engine/borrowers.h"
#include "engine/elastic.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/plan.h"
#include "engine/sieve.h"
#include "engine/space.h"
#include "engine/usage.h"

static bool start_in_place(Engine *engine, Job *job)
{
    TrailMark mark = trail_begin(&engine->trail);
    space_take_all(engine, job, NOW, 1);
    bool is_free =
        !space_is_overdrawn(job, NOW) && filter_allows_claim(engine, job, job->pool, true);
    if (!trail_end(&engine->trail, mark, is_free))
        return false;
    /* What was a hold counts as borrowing from now on. */
    usage_charge(engine, job, -1);
    job->means = MEANS_FREE;
    usage_charge(engine, job, 1);
    lifecycle_start(engine, job);
    return true;
}

/* Jobs that filled the hold may have used up a limit meanwhile. */
static bool is_complete(Engine *engine, const Job *hold)
{
    const Account *account = account_of(hold->team, hold->pool);
    if (space_is_overdrawn(hold, SOON) ||
        hold->pool->idle_milli[SOON] < usage_withheld_from(account, AT_PRESENT))
        return false;
    Breach breach;
    usage_charge(engine, hold, -1);
    bool breaches = usage_find_breach(engine, hold, hold->pool, AT_PRESENT, &breach);
    usage_charge(engine, hold, 1);
    return !breaches;
}

static bool is_deferred(const Job *job)
{
    return !job->firm && !job_is_hold(job);
}

static bool is_due(const Engine *engine, const Job *job)
{
    return is_deferred(job) && job->ready_at <= engine->now;
}

/* A claim that waits for min_runtime or for an overdue victim takes any plan that is ready sooner.
 * When its time has come, the place that it kept is there to be found again. */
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

static bool has_lapsed(const Engine *engine, const Job *job)
{
    if (job_is_keeper(job))
        return bookings_kept_until(engine, job) <= engine->now;
    return !elastic_may_run_in(engine, job, job->pool) ||
           (job->tier == TIER_GUARANTEED && !elastic_may_own(engine, job));
}

/* On the nodes of its replicas; one that has several may count more than once. */
static int64_t idle_milli_around(const Job *job)
{
    int64_t milli = 0;
    for (size_t i = 0; i < job->replica_count; i++) {
        const Node *node = job->replicas[i].node;
        for (size_t card = 0; card < node->card_count; card++)
            milli += MAX(node->cards[card].free_milli[NOW], 0);
    }
    return milli;
}

/* Saves trying, for the usual claim: its own nodes are still busy, and no other has room. */
static bool start_on_free_room(Engine *engine, Job *job)
{
    job->nodes_are_busy = job->nodes_are_busy || idle_milli_around(job) < job->gpu_milli;
    if (!job->nodes_are_busy && job->firm && start_in_place(engine, job))
        return true;
    bool may_fit = !job->nodes_are_busy || job->spec.set_count > 1 ||
                   (job->tier == TIER_BORROWED && plan_may_fill_claims(engine, job)) ||
                   sieve_count_banks(job->pool, VIEW_SOON, job->spec.sets->each.gpu_milli);
    return may_fit && plan_try(engine, job, job->pool, job->tier, MEANS_FREE, NULL);
}

static bool settle(Engine *engine, Job *job)
{
    if (has_lapsed(engine, job)) {
        lifecycle_drop_claim(engine, job);
        return true;
    }
    if (job_is_hold(job))
        return (is_complete(engine, job) && start_in_place(engine, job)) ||
               borrowers_try(engine, job);
    bool starts = !job_is_keeper(job) && start_on_free_room(engine, job);
    return starts || ((!job->firm || job->ready_at >= NEVER) && plan_again(engine, job));
}

bool claims_settle(Engine *engine, Tier tier)
{
    bool changed = false;
    engine->turn++;
    for (guint next = 0; next < engine->claims->len;) {
        Job *job = engine->claims->pdata[next++];
        if (job->tier != tier || (job->tried == engine->round && !is_due(engine, job)))
            continue;
        if (tier == TIER_BORROWED && borrowers_serve_ahead_of(engine, job))
            return true;
        job->tried = engine->round;
        if (!settle(engine, job))
            continue;
        changed = true;
        engine->turn++;
        next = job_count_before(engine->claims, job) + (job->phase == PHASE_CLAIMING);
    }
    return changed;
}

/* The claim keeps its place, in case there is no better one, but no longer has a date. */
static void set_back_claims_on(const Node *node)
{
    EACH(Replica, replica, node->replicas) {
        Job *job = replica->job;
        if (job->phase == PHASE_CLAIMING && job->firm && job->ready_at < NEVER &&
            space_is_overdrawn(job, SOON)) {
            job->ready_at = NEVER;
            job->setbacks++;
        }
    }
}

void claims_give_up_on_overdue(Engine *engine)
{
    Job *victim;
    EACH_JOB(victim, engine->stopping) {
        if (victim->overdue || victim->overdue_at > engine->now)
            continue;
        victim->overdue = true;
        space_take_all(engine, victim, SOON, 1);
        for (size_t i = 0; i < victim->replica_count; i++)
            set_back_claims_on(victim->replicas[i].node);
        engine->round++;
    }
}

Millis claims_next_timer(const Engine *engine)
{
    Millis next = NEVER;
    Job *job;
    EACH_JOB(job, engine->stopping)
        next = MIN(next, job->overdue ? NEVER : job->overdue_at);
    EACH_JOB(job, engine->loose_claims)
        if (is_deferred(job))
            next = MIN(next, job->ready_at);
    return next;
}
