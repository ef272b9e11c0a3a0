#include "engine/borrowers.h"

#include <string.h>

#include "engine/admit.h"
#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/choice.h"
#include "engine/elastic.h"
#include "engine/explain.h"
#include "engine/holds.h"
#include "engine/job.h"
#include "engine/members.h"
#include "engine/priority.h"
#include "engine/queue.h"
#include "engine/rebalance.h"
#include "engine/request.h"
#include "engine/share.h"

/* Of several pools' refusals, a limit says the most, and then whatever came nearest to a start. Any
 * other from a pool where the job could never run says the least. */
static int weight_of(const Engine *engine, const Job *job, const Pool *pool, ReasonCode code,
                     int to_beat)
{
    if (code >= REASON_TEAM_LIMIT && code <= REASON_LEND_LIMIT)
        return REASON_BOOKED + 1;
    if ((int)code > to_beat && job_pool_count(engine, job) > 1 &&
        admit_check_in(engine, job, pool).code)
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
        int weight = weight_of(engine, job, job_pool(engine, job, i), refusals[i].code, heaviest);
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

/* Unless its team has room for it and no node: then it would wait for nothing. */
static bool waits_for_own_gpus(const Engine *engine, const Job *job)
{
    return job_has_lost_too_much(engine, job) && cells_could_hold_anywhere(engine, job) &&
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

/* ---- One job ---- */

/* Of a line in this turn. The findings may be those of other teams that ask for the same. */
typedef struct {
    Engine *engine;
    Findings *findings;
    Job *job;
    Millis queued_at;
    bool is_standard;
    bool asks_for_gpus;
    bool outranks_own; /* its team may have borrowers of a lower priority */
} Try;

static bool take_free_room(const Try *try, bool explains)
{
    Engine *engine = try->engine;
    Findings *findings = try->findings;
    if (findings->found_no_free_room == engine->turn)
        return false;
    Reason bar = bar_to_borrowing(engine, try->job);
    findings->refusal = bar;
    findings->is_barred = bar.code;
    findings->found_no_free_room = engine->turn;
    return !bar.code && start_on_free(engine, try->job, explains ? &findings->refusal : NULL);
}

static bool make_others_yield(const Try *try)
{
    Engine *engine = try->engine;
    if (!try->is_standard || !engine->opportunistic_count ||
        try->findings->found_no_room_by_yielding == engine->turn)
        return false;
    try->findings->found_no_room_by_yielding = engine->turn;
    return choice_try(engine, try->job, TIER_BORROWED, MEANS_PREEMPT, NULL);
}

static bool rebalance(const Try *try)
{
    Engine *engine = try->engine;
    if (!try->is_standard || !try->asks_for_gpus ||
        !queue_has_waited(engine, try->queued_at, engine->rules.rebalance_after))
        return false;
    engine->rebalancing_waits = true;
    /* With no victims of its own, it can do no more than having others yield. */
    if (try->findings->found_no_room_by_yielding == engine->turn &&
        !rebalance_may_find_victims(engine, try->job))
        return false;
    if (!rebalance_is_deserved(engine, try->job))
        return false;
    try->findings->found_no_room_by_yielding = engine->turn;
    return choice_try(engine, try->job, TIER_BORROWED, MEANS_REBALANCE, NULL);
}

/* Findings are noted before they are certain: a success ends the turn, and so voids them. */
static bool try_every_way(const Try *try, bool explains)
{
    return take_free_room(try, explains) ||
           (!try->findings->is_barred &&
            (make_others_yield(try) ||
             (try->outranks_own && displace_own_team(try->engine, try->job)) || rebalance(try)));
}

bool borrowers_try(Engine *engine, Job *job)
{
    engine->turn++;
    Try try = {engine,
               &(Findings){0},
               job,
               job->queued_at,
               job->spec.class == CLASS_STANDARD,
               job->gpu_milli > 0,
               .outranks_own = true};
    return try_every_way(&try, false);
}

bool borrowers_serve_ahead_of(Engine *engine, const Job *job)
{
    Job *head;
    EACH_JOB(head, job->team->heads) {
        if (head->spec.priority <= job->spec.priority)
            break;
        if (head->spec.class == job->spec.class && head->line->tried != engine->round &&
            borrowers_try(engine, head))
            return true;
    }
    return false;
}

/* ---- Fair order ---- */

static void refuse(Engine *engine, Line *line, const Reason *refusal)
{
    line->tried = engine->round;
    if (refusal->code != line->reason.code || !line->knows_reason) {
        line->knows_reason = refusal->code == line->head->told_code;
        if (!line->knows_reason)
            queue_review_reason(engine, line->head);
    }
    line->reason = *refusal;
}

static bool serve_team(Engine *engine, Team *team, JobClass class, int first_call)
{
    const Lineup *lineup = queue_lineup(engine, team);
    const GPtrArray *lines = lineup->lines[class];
    if (!lines->len)
        return false;
    /* A backlog's lines don't fit in the cache, and fetching them is most of the work. */
    EACH(Line, line, lines) {
        __builtin_prefetch(line, 1);
        __builtin_prefetch(&line->reason.lost_ms, 1);
    }
    bool shares_findings = !request_depends_on_team(engine, team);
    Findings own = {0};
    EACH(Line, line, lines) {
        if (line->tried == engine->round ||
            (first_call && share_first_call(engine, line->head) < first_call))
            continue;
        own.found_no_free_room = own.found_no_room_by_yielding = 0;
        Findings *findings = shares_findings && line->request ? &line->request->findings : &own;
        Try try = {engine,
                   findings,
                   line->head,
                   line->queued_at,
                   class == CLASS_STANDARD,
                   line->asks_for_gpus,
                   line->priority > lineup->lowest_borrowing_priority};
        if (try_every_way(&try, true))
            return true;
        refuse(engine, line, &findings->refusal);
        if (findings != &own && line->reason.code != REASON_BOOKED)
            line->reason.team = team->id;
        if (shares_findings && !line->request)
            line->request = request_acquire(engine, line->head);
    }
    return false;
}

/* Also takes those that wait no longer off the engine's list. */
static GPtrArray *list_untried_teams(Engine *engine)
{
    GPtrArray *waiting = engine->waiting_teams;
    GPtrArray *untried = g_ptr_array_sized_new(waiting->len);
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++) {
        Team *team = g_ptr_array_index(waiting, i);
        if (team->borrowers_tried != engine->round) {
            team->is_listed_as_waiting = g_tree_nnodes(team->heads);
            if (!team->is_listed_as_waiting)
                continue;
            members_rank(engine, team);
            g_ptr_array_add(untried, team);
        }
        waiting->pdata[kept++] = team;
    }
    g_ptr_array_set_size(waiting, (int)kept);
    return untried;
}

bool borrowers_serve(Engine *engine)
{
    engine->turn++;
    g_autoptr(GPtrArray) teams = list_untried_teams(engine);
    if (!teams->len)
        return false;
    if (holds_serve(engine, teams))
        return true;

    share_sort(engine, teams);
    if (teams->len == engine->waiting_teams->len)
        memcpy(engine->waiting_teams->pdata, teams->pdata, teams->len * sizeof(Team *));
    for (JobClass class = CLASS_STANDARD; class <= CLASS_OPPORTUNISTIC; class ++)
        for (int first_call = MAX(engine->team_depth - 1, 0); first_call >= 0; first_call--)
            EACH(Team, team, teams)
                if (serve_team(engine, team, class, first_call))
                    return true;
    EACH(Team, team, teams)
        team->borrowers_tried = engine->round;
    return false;
}
