#include "engine/borrowers.h"

#include <string.h>

#include "engine/choice.h"
#include "engine/holds.h"
#include "engine/job.h"
#include "engine/members.h"
#include "engine/priority.h"
#include "engine/prospects.h"
#include "engine/queue.h"
#include "engine/rebalance.h"
#include "engine/refusal.h"
#include "engine/request.h"
#include "engine/share.h"

/* ---- One job ---- */

/* Of a line in this turn. The findings may be those of other teams that ask for the same. */
typedef struct {
    Engine *engine;
    Findings *findings;
    Job *job;
    Millis queued_at;
    bool is_standard;
    bool asks_for_gpus;
    bool may_displace_own; /* its team may have borrowers of a lower priority that would do */
    bool is_held_back;     /* set if something besides a lack of room kept it from displacing */
} Try;

static bool take_free_room(const Try *try)
{
    if (try->findings->no_free_room == try->engine->turn)
        return false;
    try->findings->no_free_room = try->engine->turn;
    return choice_try(try->engine, try->job, TIER_BORROWED, MEANS_FREE, NULL);
}

static bool make_others_yield(const Try *try)
{
    Engine *engine = try->engine;
    if (!try->is_standard || !engine->opportunistic_count ||
        try->findings->no_room_by_yielding == engine->turn)
        return false;
    try->findings->no_room_by_yielding = engine->turn;
    return choice_try(engine, try->job, TIER_BORROWED, MEANS_PREEMPT, NULL);
}

static bool displace_own_team(Try *try)
{
    Engine *engine = try->engine;
    Job *job = try->job;
    for (size_t i = 0; try->may_displace_own && i < job_pool_count(engine, job); i++) {
        Reason refusal = reason_new(REASON_PLACE_NOT_AVAILABLE);
        if (priority_try(engine, job, job_pool(engine, job, i), TIER_BORROWED, &refusal))
            return true;
        try->is_held_back |= refusal.code != REASON_PLACE_NOT_AVAILABLE;
    }
    return false;
}

static bool rebalance(const Try *try)
{
    Engine *engine = try->engine;
    if (!try->is_standard || !try->asks_for_gpus ||
        !queue_has_waited(engine, try->queued_at, engine->rules.rebalance_after))
        return false;
    engine->rebalancing_waits = true;
    /* With no victims of its own, it can do no more than having others yield. */
    if (try->findings->no_room_by_yielding == engine->turn &&
        !rebalance_may_find_victims(engine, try->job))
        return false;
    if (!rebalance_is_deserved(engine, try->job))
        return false;
    try->findings->no_room_by_yielding = engine->turn;
    return choice_try(engine, try->job, TIER_BORROWED, MEANS_REBALANCE, NULL);
}

/* Findings are noted before they are certain: a success ends the turn, and so voids them. */
static bool try_every_way(Try *try)
{
    return take_free_room(try) || make_others_yield(try) || displace_own_team(try) ||
           rebalance(try);
}

bool borrowers_try(Engine *engine, Job *job)
{
    Try try = {engine,
               &(Findings){0},
               job,
               job->queued_at,
               job->spec.class == CLASS_STANDARD,
               job->gpu_milli > 0,
               .may_displace_own = true};
    return !refusal_bar(engine, job).code && try_every_way(&try);
}

/* ---- One team ---- */

/* To a team's lines of one class. */
typedef struct {
    Engine *engine;
    Team *team;
    JobClass class;
    bool shares_findings;
    bool displacing_failed; /* for lack of room, for each line so far that could displace */
} Visit;

/* The team's lineup must be current. */
static Visit visit_begin(Engine *engine, Team *team, JobClass class)
{
    return (Visit){engine, team, class, !request_depends_on_team(engine, team), true};
}

static bool try_line(Visit *visit, const Line *line)
{
    Engine *engine = visit->engine;
    const Lineup *lineup = &visit->team->lineup;
    Findings *shared = line->request ? request_findings(engine, line->request) : NULL;
    Findings own = shared ? *shared : (Findings){0};
    bool fails_again =
        lineup->classes[visit->class].displacing_failed && own.no_room_for_one == engine->turn;
    Try try = {engine,
               shared && visit->shares_findings ? shared : &own,
               line->head,
               line->queued_at,
               visit->class == CLASS_STANDARD,
               line->gpu_milli > 0,
               line->priority > lineup->lowest_borrowing_priority && !fails_again};
    /* A job that could be barred has no request. */
    if ((shared || !refusal_bar(engine, line->head).code) && try_every_way(&try))
        return true;
    visit->displacing_failed &= !try.is_held_back;
    return false;
}

bool borrowers_serve_ahead_of(Engine *engine, const Job *job)
{
    if (job->spec.class == CLASS_PROTECTED ||
        queue_lineup(engine, job->team)->highest_waiting_priority <= job->spec.priority)
        return false;
    Visit visit = visit_begin(engine, job->team, job->spec.class);
    const ClassLines *lines = &job->team->lineup.classes[job->spec.class];
    EACH(Line, line, lines->lines) {
        if (line->priority <= job->spec.priority || lines->tried == engine->round)
            break;
        if (line->tried != engine->round && try_line(&visit, line))
            return true;
    }
    return false;
}

static void refuse(const Visit *visit, Line *line)
{
    Engine *engine = visit->engine;
    line->tried = engine->round;
    if (!line->request && (line->request = request_acquire(engine, line->head))) {
        line->slot = line->request->slot;
        visit->team->lineup.current_until = -NEVER;
    }
    if (!line->refusal.reason.code) /* so that it always has one to fall back on */
        refusal_renew(engine, line);
}

static bool visit_lines(Engine *engine, Team *team, JobClass class, int first_call)
{
    ClassLines *lines = &team->lineup.classes[class];
    Visit visit = visit_begin(engine, team, class);
    EACH(Line, line, lines->lines) {
        if (line->tried == engine->round ||
            (first_call && share_first_call(engine, line->head) < first_call))
            visit.displacing_failed &= line->priority <= team->lineup.lowest_borrowing_priority;
        else if (try_line(&visit, line))
            return true;
        else
            refuse(&visit, line);
    }
    lines->displacing_failed |= visit.displacing_failed;
    return false;
}

/* `prospects` may be NULL. */
static bool serve_team(Engine *engine, Prospects *prospects, Team *team, JobClass class,
                       int first_call)
{
    const Lineup *lineup = queue_lineup(engine, team);
    ClassLines *lines = &team->lineup.classes[class];
    if (lines->tried == engine->round)
        return false;
    bool may_rebalance = class == CLASS_STANDARD && lineup->least_rebalancing_milli < UNLIMITED;
    /* Only a visit shows whether a line that has first call may rebalance. */
    if (!prospects || (first_call && may_rebalance && !engine->rebalancing_waits) ||
        !prospects_are_none(engine, prospects, team, class)) {
        if (visit_lines(engine, team, class, first_call))
            return true;
        if (prospects)
            prospects_forget(prospects, &lines->requests);
    } else if (!first_call && class == CLASS_STANDARD) {
        engine->retry_at = MIN(engine->retry_at, lineup->next_rebalances_at);
        engine->rebalancing_waits |= may_rebalance;
    }
    if (!first_call)
        lines->tried = engine->round;
    return false;
}

/* ---- Fair order ---- */

/* Also takes those that wait no longer off the engine's list. */
static GPtrArray *list_untried_teams(Engine *engine)
{
    GPtrArray *waiting = engine->waiting_teams;
    GPtrArray *untried = g_ptr_array_sized_new(waiting->len);
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++) {
        Team *team = g_ptr_array_index(waiting, i);
        if (team->borrowers_tried != engine->round) {
            team->is_listed_as_waiting = queue_lineup(engine, team)->has_lines;
            if (!team->is_listed_as_waiting)
                continue;
            if (team->spec.least_served_first)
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
    /* After an arrival only one line is untried, which costs less than a survey. */
    Prospects *prospects = teams->len > 1 ? &(Prospects){0} : NULL;
    for (JobClass class = CLASS_STANDARD; class <= CLASS_OPPORTUNISTIC; class ++)
        for (int first_call = MAX(engine->team_depth - 1, 0); first_call >= 0; first_call--)
            EACH(Team, team, teams)
                if (serve_team(engine, prospects, team, class, first_call))
                    return true;
    EACH(Team, team, teams)
        team->borrowers_tried = engine->round;
    return false;
}
