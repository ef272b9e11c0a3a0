#include "engine/holds.h"

#include "engine/admit.h"
#include "engine/choice.h"
#include "engine/job.h"
#include "engine/plan.h"
#include "engine/queue.h"

static bool could_hold(const Engine *engine, const Job *job)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++)
        if (!job_pool(engine, job, i)->hold)
            return true;
    return false;
}

static bool has_pool_without_hold(const Engine *engine)
{
    EACH(Pool, pool, engine->pools)
        if (!pool->hold)
            return true;
    return false;
}

static void list_starving(Engine *engine, const Lineup *lineup, GPtrArray *starving)
{
    EACH(Line, line, lineup->starving)
        if (!queue_is_tried(engine, line) && could_hold(engine, line->head))
            g_ptr_array_add(starving, line->head);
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

bool holds_serve(Engine *engine, const GPtrArray *teams)
{
    g_autoptr(GPtrArray) starving = g_ptr_array_new();
    bool may_hold = has_pool_without_hold(engine);
    EACH(Team, team, teams) {
        const Lineup *lineup = queue_lineup(engine, team);
        engine->retry_at = MIN(engine->retry_at, lineup->next_starves_at);
        if (may_hold)
            list_starving(engine, lineup, starving);
    }
    g_ptr_array_sort(starving, longer_wait_first);
    EACH(Job, job, starving) {
        bool starts = choice_try(engine, job, TIER_BORROWED, MEANS_FREE, NULL);
        if (starts)
            job->team->starving_served_at = engine->now;
        if (starts || hold_for(engine, job))
            return true;
    }
    return false;
}
