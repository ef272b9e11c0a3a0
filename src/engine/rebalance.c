/* Teams are compared where their branches part, as in share.h. So each parent has, in each pool, a
 * level: the most, for its weight, that a branch under it keeps after losing one job there. No
 * branch can rebalance itself above that. */
#include "engine/rebalance.h"

#include "engine/job.h"
#include "engine/loans.h"
#include "engine/share.h"
#include "engine/team.h"

static double level_of(const Team *team, const Share *share, int64_t more_milli)
{
    return (double)(share->standard_milli + more_milli) / (double)team->spec.weight_milli;
}

static bool raise_level(const Team *parent, const Pool *pool, double level, bool apply)
{
    double *known = &account_of(parent, pool)->rebalancing_level;
    bool is_higher = level > *known;
    if (is_higher && apply)
        *known = level;
    return is_higher;
}

/* For a victim of this team and size. With `apply` false, only says whether any level would rise.
 */
static bool raise_levels(const Team *team, const Pool *pool, int64_t milli, bool apply)
{
    bool rises =
        team->has_children && raise_level(team, pool, level_of(team, &team->own, -milli), apply);
    for (; team->parent; team = team->parent)
        rises |= raise_level(team->parent, pool, level_of(team, &team->family, -milli), apply);
    return rises;
}

static bool nodes_mix_pools(const Engine *engine)
{
    size_t bank_count = 0;
    EACH(Pool, pool, engine->pools)
        bank_count += pool->bank_count;
    return bank_count > engine->nodes->len - engine->gpuless_node_count;
}

static void count_victims_of(const Engine *engine, Team *team)
{
    bool could_matter = false;
    EACH(Pool, pool, engine->pools)
        could_matter |= raise_levels(team, pool, 0, false);
    if (!could_matter)
        return;
    /* A victim helps in another pool by the CPUs that it frees there, or under a limit. */
    bool helps_anywhere = nodes_mix_pools(engine) || team_is_under_limit(team);
    Loans loans = loans_of(engine, team);
    EACH(Pool, pool, engine->pools) {
        int64_t least_milli = UNLIMITED;
        for (size_t i = 0; i < loans.count; i++) {
            const Loan *loan = &loans.items[i];
            if (engine->now <= loan->until &&
                (loan->pool == pool->id || helps_anywhere || loan->has_unlike_members))
                least_milli = MIN(least_milli, loan->share_milli);
        }
        if (least_milli < UNLIMITED)
            raise_levels(team, pool, least_milli, true);
    }
}

static void clear_levels(const Engine *engine, const Team *parent)
{
    EACH(Pool, pool, engine->pools)
        account_of(parent, pool)->rebalancing_level = -1;
}

static void find_levels(Engine *engine)
{
    engine->levels_found = engine->turn;
    clear_levels(engine, engine->root);
    EACH(Team, team, engine->teams)
        if (team->has_children)
            clear_levels(engine, team);
    EACH(Team, team, engine->teams)
        if (team->own.standard_milli)
            count_victims_of(engine, team);
}

static bool stays_under_levels(const Team *team, const Pool *pool, int64_t milli)
{
    if (team->has_children &&
        level_of(team, &team->own, milli) <= account_of(team, pool)->rebalancing_level)
        return true;
    for (; team->parent; team = team->parent)
        if (level_of(team, &team->family, milli) <=
            account_of(team->parent, pool)->rebalancing_level)
            return true;
    return false;
}

bool rebalance_may_find_victims(Engine *engine, const Job *job)
{
    if (engine->levels_found != engine->turn)
        find_levels(engine);
    /* A thousandth less, so that rounding errs towards true. */
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        if (stays_under_levels(job->team, pool, share_of_job(job, pool) - 1))
            return true;
    }
    return false;
}

bool rebalance_may_help_team(Engine *engine, const Team *team, int64_t least_milli)
{
    if (engine->levels_found != engine->turn)
        find_levels(engine);
    EACH(Pool, pool, engine->pools)
        if (stays_under_levels(team, pool, share_of_gpus(least_milli, pool) - 1))
            return true;
    return false;
}

static const Team *top_of(const Team *team)
{
    while (team->depth > 1)
        team = team->parent;
    return team;
}

/* The loans in the pool's banks that the job could take now. Returns whether others may follow:
 * with a relative's job gone, its family would deserve more. */
static bool list_takeable(const Engine *engine, const Job *job, const Pool *pool,
                          GPtrArray *takeable)
{
    bool others_may_follow = false;
    EACH(Team, team, engine->teams) {
        int64_t excess_milli = team->own.standard_milli ? share_excess(job, pool, team, NULL) : 0;
        Loans loans = excess_milli > 0 ? loans_of(engine, team) : (Loans){0};
        for (size_t i = 0; i < loans.count; i++) {
            const Loan *loan = &loans.items[i];
            if (loan->share_milli > excess_milli || engine->now > loan->until)
                continue;
            others_may_follow |= top_of(team) == top_of(job->team);
            if (loan->bank_pool == pool->id)
                g_ptr_array_add(takeable, (void *)loan);
        }
    }
    return others_may_follow;
}

static int64_t milli_after_yielding(const Bank *bank)
{
    int64_t milli = bank->idle_milli[SOON];
    for (size_t i = 0; i < bank->node->card_count; i++)
        milli += bank->node->cards[i].opportunistic_milli;
    return milli;
}

void rebalance_add_banks(const Engine *engine, const Job *job, const Pool *pool, BankSet *banks)
{
    g_autoptr(GPtrArray) takeable = g_ptr_array_new();
    bool others_may_follow = list_takeable(engine, job, pool, takeable);
    g_autofree int64_t *taken_milli = takeable->len ? g_new0(int64_t, pool->bank_count) : NULL;
    EACH(Loan, loan, takeable) {
        size_t bank = loan->bank_index;
        taken_milli[bank] += loan->gpu_milli;
        if (others_may_follow || taken_milli[bank] + milli_after_yielding(&pool->banks[bank]) >=
                                     job->spec.sets->each.gpu_milli)
            sieve_add(banks, bank);
    }
}

bool rebalance_could_free(const Engine *engine, const Job *job, const Pool *pool, int64_t milli)
{
    g_autoptr(GPtrArray) takeable = g_ptr_array_new();
    if (list_takeable(engine, job, pool, takeable))
        return true;
    EACH(Loan, loan, takeable)
        milli -= loan->gpu_milli;
    return milli <= 0;
}

bool rebalance_is_deserved(const Engine *engine, const Job *job)
{
    EACH(Team, other, engine->teams)
        if (other != job->team && other->own.standard_milli &&
            share_excess(job, NULL, other, NULL) > 0)
            return true;
    return false;
}
