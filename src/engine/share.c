#include "engine/share.h"

#include <math.h>

#include "engine/job.h"

/* A team's family, or just its own jobs where it competes with its children. */
typedef struct {
    const Team *team;
    const Share *share;
} Side;

static double recent_as_of(const Engine *engine, const Share *share, Millis at)
{
    if (share->recent_at == at)
        return share->recent_milli;
    double half_lives = (double)(at - share->recent_at) / (double)MAX(engine->rules.half_life, 1);
    double present = (double)share->present_milli;
    return present + (share->recent_milli - present) * exp2(-half_lives);
}

void share_fade(const Engine *engine, Share *share)
{
    share->recent_milli = recent_as_of(engine, share, engine->now);
    share->recent_at = engine->now;
}

double engine_recent_borrowing(const Engine *engine, TeamId team, Millis now)
{
    return recent_as_of(engine, &team_at(engine, team)->own, MAX(engine->now, now));
}

/* A family's figure is the sum of its teams', so a team that has moved takes its past along. */
void engine_set_recent_borrowing(Engine *engine, TeamId team, double milli, Millis at)
{
    Team *borrower = team_at(engine, team);
    engine->now = MAX(engine->now, at);
    share_fade(engine, &borrower->own);
    for (Team *above = borrower; above->parent; above = above->parent) {
        share_fade(engine, &above->family);
        above->family.recent_milli =
            MAX(above->family.recent_milli - borrower->own.recent_milli, 0) + milli;
    }
    borrower->own.recent_milli = milli;
    engine->round++;
}

static void add_to(Engine *engine, Share *share, const Job *job, int64_t milli)
{
    share_fade(engine, share);
    TRAIL_ADD(&engine->trail, share->present_milli, milli);
    if (job->spec.class != CLASS_OPPORTUNISTIC)
        TRAIL_ADD(&engine->trail, share->standard_milli, milli);
}

int64_t share_of_job(const Job *job, const Pool *pool)
{
    return pool ? (job->gpu_milli * pool->spec.cost_milli + MILLI - 1) / MILLI : 0;
}

void share_add(Engine *engine, const Job *job, int sign)
{
    int64_t milli = sign * share_of_job(job, job->pool);
    if (job->member)
        add_to(engine, &job->member->share, job, milli);
    if (job->tier == TIER_GUARANTEED)
        return;
    add_to(engine, &job->team->own, job, milli);
    for (Team *team = job->team; team->parent; team = team->parent)
        add_to(engine, &team->family, job, milli);
}

double share_total(const Share *share)
{
    return (double)share->present_milli + share->recent_milli;
}

static void find_sides(const Team *a, const Team *b, Side *of_a, Side *of_b)
{
    *of_a = (Side){a, &a->own};
    *of_b = (Side){b, &b->own};
    while (a != b) {
        if (a->depth >= b->depth) {
            *of_a = (Side){a, &a->family};
            a = a->parent;
        } else {
            *of_b = (Side){b, &b->family};
            b = b->parent;
        }
    }
}

static double borrowing_for_weight(Side side)
{
    return share_total(side.share) / (double)side.team->spec.weight_milli;
}

static int more_deserving_first(const void *team_a, const void *team_b)
{
    Side a;
    Side b;
    find_sides(*(Team *const *)team_a, *(Team *const *)team_b, &a, &b);
    int order = ORDER(borrowing_for_weight(a), borrowing_for_weight(b));
    if (!order)
        order = ORDER(a.share->first_submitted_at, b.share->first_submitted_at);
    return order ? order : ORDER(a.team->id, b.team->id);
}

void share_sort(Engine *engine, GPtrArray *teams)
{
    EACH(Team, team, teams) {
        share_fade(engine, &team->own);
        for (Team *above = team; above->parent; above = above->parent) {
            share_fade(engine, &above->family);
            above->family.first_submitted_at = NEVER;
        }
    }
    EACH(Team, team, teams) {
        Millis first = job_tree_next(team->heads, NULL)->spec.submitted_at;
        team->own.first_submitted_at = first;
        for (Team *above = team; above->parent; above = above->parent)
            above->family.first_submitted_at = MIN(above->family.first_submitted_at, first);
    }
    g_ptr_array_sort(teams, more_deserving_first);
}

int share_first_call(const Engine *engine, const Job *job)
{
    for (const Team *team = job->team; team->parent && job->gpu_milli; team = team->parent) {
        for (size_t i = 0; team->has_children && i < job_pool_count(engine, job); i++) {
            const Account *family = account_of(team, job_pool(engine, job, i));
            if (family->family_used_milli + job->gpu_milli <=
                family->family_gpus[AT_PRESENT] * MILLI)
                return team->depth;
        }
    }
    return 0;
}

int64_t share_excess(const Job *job, const Pool *pool, const Team *other, const Share **side)
{
    Side mine;
    Side theirs;
    find_sides(job->team, other, &mine, &theirs);
    if (side)
        *side = theirs.share;
    double must_keep = (double)(mine.share->standard_milli + share_of_job(job, pool)) *
                       (double)theirs.team->spec.weight_milli /
                       (double)mine.team->spec.weight_milli;
    return theirs.share->standard_milli - (int64_t)ceil(MIN(must_keep, (double)UNLIMITED));
}
