#include "engine/share.h"

#include <math.h>
#include <string.h>

#include "engine/job.h"
#include "engine/queue.h"

/* A team's family, or just its own jobs where it competes with its children. */
typedef struct {
    const Team *team;
    const Share *share;
} Side;

static double part_remembered(const Engine *engine, Millis elapsed)
{
    return exp2(-((double)elapsed / (double)MAX(engine->rules.half_life, 1)));
}

static double faded(const Share *share, double remembered)
{
    double present = (double)share->present_milli;
    return present + (share->recent_milli - present) * remembered;
}

static double recent_as_of(const Engine *engine, const Share *share, Millis at)
{
    return share->recent_at == at ? share->recent_milli
                                  : faded(share, part_remembered(engine, at - share->recent_at));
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

int64_t share_of_gpus(int64_t gpu_milli, const Pool *pool)
{
    return (gpu_milli * pool->spec.cost_milli + MILLI - 1) / MILLI;
}

int64_t share_of_job(const Job *job, const Pool *pool)
{
    return pool ? share_of_gpus(job->gpu_milli, pool) : 0;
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

static int compare_sides(const Team *team_a, const Team *team_b)
{
    Side a;
    Side b;
    find_sides(team_a, team_b, &a, &b);
    int order = ORDER(a.share->for_weight, b.share->for_weight);
    if (!order)
        order = ORDER(a.share->first_submitted_at, b.share->first_submitted_at);
    return order ? order : ORDER(a.team->id, b.team->id);
}

static inline int more_deserving_first(const Team *a, const Team *b)
{
    int order = a->parent == b->parent ? ORDER(a->family.for_weight, b->family.for_weight) : 0;
    return order ? order : compare_sides(a, b);
}

/* Waiting teams were mostly faded last at the same time. */
typedef struct {
    Millis since;
    double remembered;
} Fading;

static void fade_like_others(const Engine *engine, Share *share, Fading *fading)
{
    if (share->recent_at == engine->now)
        return;
    if (share->recent_at != fading->since)
        *fading =
            (Fading){share->recent_at, part_remembered(engine, engine->now - share->recent_at)};
    share->recent_milli = faded(share, fading->remembered);
    share->recent_at = engine->now;
}

/* By insertion, since the order changes little from one turn to the next. */
static void sort_teams(Team **teams, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        Team *team = teams[next];
        if (more_deserving_first(teams[next - 1], team) < 0)
            continue;
        size_t place = 0;
        for (size_t end = next - 1; place < end;) {
            size_t middle = (place + end) / 2;
            if (more_deserving_first(teams[middle], team) < 0)
                place = middle + 1;
            else
                end = middle;
        }
        memmove(&teams[place + 1], &teams[place], (next - place) * sizeof(Team *));
        teams[place] = team;
    }
}

static void note_waiting(const Engine *engine, const Team *team, Share *share, Millis submitted_at,
                         Fading *fading)
{
    if (share->sorted != engine->turn) {
        fade_like_others(engine, share, fading);
        share->sorted = engine->turn;
        share->for_weight = share_total(share) / (double)team->spec.weight_milli;
        share->first_submitted_at = NEVER;
    }
    share->first_submitted_at = MIN(share->first_submitted_at, submitted_at);
}

void share_sort(Engine *engine, GPtrArray *teams)
{
    Fading fading = {engine->now, 1};
    EACH(Team, team, teams) {
        Millis first = queue_lineup(engine, team)->first_submitted_at;
        if (team->has_children)
            note_waiting(engine, team, &team->own, first, &fading);
        for (Team *above = team; above != engine->root; above = above->parent)
            note_waiting(engine, above, &above->family, first, &fading);
    }
    sort_teams((Team **)teams->pdata, teams->len);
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
