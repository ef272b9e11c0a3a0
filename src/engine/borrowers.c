#include "engine/borrowers.h"

#include "engine/admit.h"
#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/choice.h"
#include "engine/elastic.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/members.h"
#include "engine/plan.h"
#include "engine/priority.h"
#include "engine/queue.h"
#include "engine/share.h"

/* If it hasn't, the engine will look again when it has. */
static bool has_waited(Engine *engine, const Job *job, Millis span)
{
    Millis due = job->queued_at + span;
    if (due > engine->now && span < NEVER)
        engine->retry_at = MIN(engine->retry_at, due);
    return due <= engine->now;
}

/* Of several pools' refusals, a limit says the most, and then whatever came nearest to a start. Any
 * other from a pool where the job could never run says the least. */
static int weight_of(const Engine *engine, const Job *job, const Pool *pool, ReasonCode code)
{
    if (code >= REASON_TEAM_LIMIT && code <= REASON_LEND_LIMIT)
        return REASON_BOOKED + 1;
    if (code && job_pool_count(engine, job) > 1 && admit_check_in(engine, job, pool).code)
        return 1;
    return (int)code;
}

static bool start_on_free(Engine *engine, Job *job, Reason *refusal)
{
    size_t count = job_pool_count(engine, job);
    g_autofree Reason *refusals = g_new0(Reason, count);
    if (choice_try(engine, job, TIER_BORROWED, MEANS_FREE, refusals))
        return true;
    if (!refusal)
        return false;
    *refusal = job_reason(job, REASON_NO_NODE_FITS, NULL);
    int heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        bool lacks_gpus =
            refusals[i].code == REASON_NO_IDLE_GPUS || refusals[i].code == REASON_FRAGMENTED;
        ReasonCode unusable =
            lacks_gpus ? explain_unusable_room(job, job_pool(engine, job, i)) : REASON_NONE;
        if (unusable)
            refusals[i].code = unusable;
        else if (lacks_gpus && alone_is_asked(job))
            refusals[i].code = REASON_NODE_IN_USE;
        int weight = weight_of(engine, job, job_pool(engine, job, i), refusals[i].code);
        if (weight > heaviest)
            *refusal = refusals[i];
        heaviest = MAX(heaviest, weight);
    }
    return false;
}

static bool displace_own_team(Engine *engine, Job *job)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++)
        if (priority_try(engine, job, job_pool(engine, job, i), TIER_BORROWED, NULL))
            return true;
    return false;
}

static bool rebalance(Engine *engine, Job *job)
{
    if (!job->gpu_milli || !has_waited(engine, job, engine->rules.rebalance_after))
        return false;
    engine->rebalancing_waits = true;
    EACH(Team, other, engine->teams)
        if (other != job->team && other->own.standard_milli &&
            share_excess(job, NULL, other, NULL) > 0)
            return choice_try(engine, job, TIER_BORROWED, MEANS_REBALANCE, NULL);
    return false;
}

static bool could_be_guaranteed(const Engine *engine, const Job *job)
{
    for (size_t i = 0; job->gpu_milli && i < job_pool_count(engine, job); i++)
        if (cells_could_hold(engine, account_of(job->team, job_pool(engine, job, i))->cells, job))
            return true;
    return false;
}

/* Unless its team has room for it and no node: then it would wait for nothing. */
static bool waits_for_own_gpus(const Engine *engine, const Job *job)
{
    return job_has_lost_too_much(engine, job) && could_be_guaranteed(engine, job) &&
           explain_ownership(engine, job).code != REASON_PLACE_NOT_AVAILABLE;
}

static Reason bar_to_borrowing(const Engine *engine, const Job *job)
{
    Reason reason = job_reason(job, REASON_NONE, NULL);
    if (!elastic_may_run_in(engine, job, NULL)) {
        reason.code = REASON_CORE_WAITS;
        reason.job = job->spec.core;
    } else if (waits_for_own_gpus(engine, job)) {
        reason.code = REASON_LOST_TOO_MUCH;
        reason.lost_ms = job->lost_ms;
    }
    return reason;
}

bool borrowers_try(Engine *engine, Job *job, Reason *refusal)
{
    Reason bar = bar_to_borrowing(engine, job);
    if (bar.code) {
        if (refusal)
            *refusal = bar;
        return false;
    }
    bool standard = job->spec.class == CLASS_STANDARD;
    return start_on_free(engine, job, refusal) ||
           (standard && engine->opportunistic_count &&
            choice_try(engine, job, TIER_BORROWED, MEANS_PREEMPT, NULL)) ||
           displace_own_team(engine, job) || (standard && rebalance(engine, job));
}

bool borrowers_serve_ahead_of(Engine *engine, const Job *job)
{
    Job *head;
    EACH_JOB(head, job->team->heads) {
        if (head->spec.priority <= job->spec.priority)
            break;
        if (head->spec.class == job->spec.class && head->line->tried != engine->round &&
            borrowers_try(engine, head, NULL))
            return true;
    }
    return false;
}

/* ---- Holds ---- */

static bool is_starving(Engine *engine, const Job *job)
{
    if (job->spec.class != CLASS_STANDARD || !job->gpu_milli || job->line->tried == engine->round ||
        !has_waited(engine, job, engine->rules.hold_after))
        return false;
    bool could_hold = false;
    for (size_t i = 0; i < job_pool_count(engine, job); i++)
        could_hold |= !job_pool(engine, job, i)->hold;
    return could_hold && !could_be_guaranteed(engine, job);
}

/* Teams take turns, or one team's old backlog would go before everybody else. */
static Millis waits_for_turn_since(const Job *job)
{
    return MAX(job->queued_at, job->team->starving_served_at);
}

static int longer_wait_first(const void *left, const void *right)
{
    const Job *a = *(Job *const *)left;
    const Job *b = *(Job *const *)right;
    int order = ORDER(waits_for_turn_since(a), waits_for_turn_since(b));
    if (!order)
        order = ORDER(a->queued_at, b->queued_at);
    return order ? order : ORDER(a->spec.id, b->spec.id);
}

static bool hold_for(Engine *engine, Job *job)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        Pool *pool = job_pool(engine, job, i);
        if (!pool->hold && !admit_check_in(engine, job, pool).code &&
            plan_try(engine, job, pool, TIER_BORROWED, MEANS_HOLD, NULL))
            return true;
    }
    return false;
}

static bool serve_starving(Engine *engine, const GPtrArray *teams)
{
    g_autoptr(GPtrArray) starving = g_ptr_array_new();
    EACH(Team, team, teams) {
        Job *head;
        EACH_JOB(head, team->heads)
            if (is_starving(engine, head))
                g_ptr_array_add(starving, head);
    }
    g_ptr_array_sort(starving, longer_wait_first);
    EACH(Job, job, starving) {
        bool starts = start_on_free(engine, job, NULL);
        if (starts)
            job->team->starving_served_at = engine->now;
        if (starts || hold_for(engine, job))
            return true;
    }
    return false;
}

/* ---- Fair order ---- */

static bool serve_team(Engine *engine, const Team *team, JobClass class, int first_call)
{
    Job *head;
    EACH_JOB(head, team->heads) {
        Line *line = head->line;
        if (head->spec.class != class || line->tried == engine->round ||
            (first_call && share_first_call(engine, head) < first_call))
            continue;
        if (borrowers_try(engine, head, &line->reason))
            return true;
        line->tried = engine->round;
        if (line->reason.code != head->told_code)
            queue_review_reason(engine, head);
    }
    return false;
}

bool borrowers_serve(Engine *engine)
{
    g_autoptr(GPtrArray) teams = g_ptr_array_new();
    EACH(Team, team, engine->teams)
        if (team->borrowers_tried != engine->round && g_tree_nnodes(team->heads))
            g_ptr_array_add(teams, team);
    EACH(Team, team, teams)
        members_rank(engine, team);
    if (serve_starving(engine, teams))
        return true;

    share_sort(engine, teams);
    for (JobClass class = CLASS_STANDARD; class <= CLASS_OPPORTUNISTIC; class ++)
        for (int first_call = MAX(engine->team_depth - 1, 0); first_call >= 0; first_call--)
            EACH(Team, team, teams)
                if (serve_team(engine, team, class, first_call))
                    return true;
    EACH(Team, team, teams)
        team->borrowers_tried = engine->round;
    return false;
}
