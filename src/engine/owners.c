#include "engine/owners.h"

#include <string.h>

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/choice.h"
#include "engine/elastic.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/members.h"
#include "engine/plan.h"
#include "engine/priority.h"
#include "engine/queue.h"
#include "engine/resettle.h"
#include "engine/restraint.h"
#include "engine/team.h"

/* One pass through a team's waiting and borrowed jobs. */
typedef struct {
    Engine *engine;
    Team *team;
    bool may_preempt;
    size_t open_pool_count;   /* that it owns GPUs in, and where no job blocks those after it */
    GPtrArray *blocked_users; /* of Member; NULL until there is one */
    bool left_waiting;
    bool looked_afar; /* its outcome depends on more than the team and its borrowers' nodes */
} Walk;

static void await_place(const Walk *walk)
{
    walk->team->awaits_place_since = walk->engine->round;
}

static bool may_lack_only_a_place(const Job *job)
{
    const Account *account = account_of(job->team, job->pool);
    GTreeNode *last = g_tree_node_last(job->team->placed[TIER_GUARANTEED]);
    return account->used_milli[TIER_GUARANTEED] + job->gpu_milli <= account->owned_gpus * MILLI ||
           (last && ((const Job *)g_tree_node_key(last))->spec.priority < job->spec.priority);
}

static void promote(Walk *walk, Job *job)
{
    Engine *engine = walk->engine;
    if (!job->pool || !choice_is_open(engine, job, job->pool, TIER_GUARANTEED))
        return;
    if (cells_promote(engine, job))
        lifecycle_change_tier(engine, job, reason_new(REASON_NONE));
    else if (!priority_try(engine, job, job->pool, TIER_GUARANTEED, NULL) &&
             may_lack_only_a_place(job))
        await_place(walk);
}

/* A job that waits for room keeps later ones from taking it. One that waits for its user's limit
 * does so only to that user's, and one that has room but no node to nobody. */
static void keep_turn(Walk *walk, const Job *job, const Pool *pool, ReasonCode refusal)
{
    Account *account = account_of(walk->team, pool);
    if (!cells_could_hold(walk->engine, account->cells, job))
        return;
    walk->left_waiting = true;
    if (refusal != REASON_GUARANTEE_IN_USE) {
        await_place(walk);
        walk->looked_afar = true;
    }
    if (job->spec.is_extra)
        return;
    if (refusal == REASON_USER_LIMIT) {
        walk->blocked_users = walk->blocked_users ? walk->blocked_users : g_ptr_array_new();
        g_ptr_array_add(walk->blocked_users, job->member);
    } else if (refusal != REASON_PLACE_NOT_AVAILABLE || !walk->may_preempt) {
        account->blocker = job->spec.id;
        account->booked_stay_open =
            job->spec.class == CLASS_PROTECTED &&
            account->booked_gpus > bookings_not_begun_gpus(walk->engine, account);
        walk->open_pool_count -= !account->booked_stay_open;
    }
}

static bool take_by_priority(Engine *engine, Job *job, Reason *refusals)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        Pool *pool = job_pool(engine, job, i);
        if (choice_is_open(engine, job, pool, TIER_GUARANTEED) &&
            priority_try(engine, job, pool, TIER_GUARANTEED, &refusals[i]))
            return true;
    }
    return false;
}

/* Free GPUs of any owned model come before preempting for a better one. */
static void start(Walk *walk, Job *job)
{
    Engine *engine = walk->engine;
    size_t pool_count = job_pool_count(engine, job);
    g_autofree Reason *refusals = g_new0(Reason, pool_count);
    if (choice_try(engine, job, TIER_GUARANTEED, MEANS_FREE, NULL) ||
        (walk->may_preempt && (choice_try(engine, job, TIER_GUARANTEED, MEANS_PREEMPT, refusals) ||
                               take_by_priority(engine, job, refusals))))
        return;
    for (size_t i = 0; i < pool_count; i++)
        if (choice_is_open(engine, job, job_pool(engine, job, i), TIER_GUARANTEED))
            keep_turn(walk, job, job_pool(engine, job, i),
                      walk->may_preempt ? refusals[i].code : REASON_GUARANTEE_IN_USE);
}

static bool may_own(const Walk *walk, const Job *job)
{
    const Engine *engine = walk->engine;
    bool only_borrows = job->spec.class == CLASS_OPPORTUNISTIC && !job->spec.is_extra;
    return job->gpu_milli && !only_borrows && elastic_may_own(engine, job) &&
           !(walk->blocked_users && g_ptr_array_find(walk->blocked_users, job->member, NULL)) &&
           (job->phase == PHASE_RUNNING || !restraint_on(engine, job, TIER_GUARANTEED).code);
}

static Job *next_in_rank(const Team *team, const Job *after)
{
    Job *waiting = job_tree_next(team->heads, after);
    Job *borrowing = job_tree_next(team->placed[TIER_BORROWED], after);
    return !borrowing || (waiting && job_compare(waiting, borrowing) < 0) ? waiting : borrowing;
}

/* False if a job is left waiting that would fit the private cluster if it were empty. */
static bool serve_team(Engine *engine, Team *team, bool may_preempt)
{
    Walk walk = {.engine = engine, .team = team, .may_preempt = may_preempt};
    int64_t failed_moves = engine->failed_moves;
    team_retry_displacing(team);
    elastic_follow_cores(engine, team);
    team->awaits_place_since = resettle_team(engine, team) ? NO_ROUND : engine->round;
    EACH(Pool, pool, engine->pools) {
        account_of(team, pool)->blocker = NO_ID;
        account_of(team, pool)->booked_stay_open = false;
        walk.open_pool_count += account_of(team, pool)->owned_gpus > 0;
    }
    members_rank(engine, team);
    Aside *aside = bookings_step_aside(engine, team);
    team->changed = false;
    for (Job *job = NULL; walk.open_pool_count && (job = next_in_rank(team, job));) {
        if (job->spec.class == CLASS_PROTECTED && job->phase == PHASE_QUEUED) {
            queue_review_reason(engine, job);
            walk.looked_afar = true;
        }
        if (!may_own(&walk, job))
            continue;
        if (job->phase == PHASE_RUNNING)
            promote(&walk, job);
        else
            start(&walk, job);
        /* Whoever got something may no longer be the one who has had least. */
        if (team->changed && team->spec.least_served_first)
            break;
    }
    if (aside)
        bookings_step_back(engine, team, aside);
    team->awaits_neighbours = !walk.looked_afar && engine->failed_moves == failed_moves &&
                              !team->has_jobs_outside_cells && !team->spec.least_served_first &&
                              !engine->bookings->len;
    g_clear_pointer(&walk.blocked_users, g_ptr_array_unref);
    return !walk.left_waiting;
}

static Team *next_due_team(const Engine *engine, const Team *after)
{
    const GByteArray *due = engine->due_teams;
    size_t from = after ? (size_t)after->id + 1 : 0;
    const guint8 *found = from < due->len ? memchr(due->data + from, 1, due->len - from) : NULL;
    return found ? team_at(engine, (size_t)(found - due->data)) : NULL;
}

/* Everyone takes what needs no preemption first, so that no job is preempted in the instant in
 * which it would have been promoted. */
bool owners_serve(Engine *engine)
{
    bool served = false;
    Round round = engine->round;
    g_autoptr(GPtrArray) unsatisfied = g_ptr_array_new();
    for (Team *team = NULL; (team = next_due_team(engine, team));) {
        bool awaits_place = team->awaits_place_since != NO_ROUND && !team->awaits_neighbours;
        if (!team->changed && !awaits_place)
            engine->due_teams->data[team->id] = 0;
        if (!team->changed && !(awaits_place && team->awaits_place_since != engine->round))
            continue;
        served = true;
        if (!serve_team(engine, team, false))
            g_ptr_array_add(unsatisfied, team);
    }
    EACH(Team, team, unsatisfied)
        serve_team(engine, team, true);
    bookings_keep_free(engine);
    return served || engine->round != round;
}
