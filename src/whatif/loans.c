/* Every borrower of a model draws on the lenders in the same proportions. So a market keeps what
 * each lender has given for one GPU borrowed all along, and a borrower's debts are brought up to
 * date only when its own borrowing changes. That keeps an event linear in the teams. */
#include "whatif/loans.h"

#include "engine/lending.h"
#include "policy/stakes.h"

/* The GPUs of one model. Arrays "by lender" are of double, in the order of Loans.lenders. */
typedef struct {
    PoolId pool;   /* the first that has the model */
    Stake *stakes; /* by TeamId */
    int64_t healthy_milli;
    int64_t unowned_milli;
    Millis counted_at;
    GArray *given;  /* by lender: hours */
    GArray **noted; /* by TeamId, or NULL: `given` when its debts were last brought up to date */
} Market;

struct Loans {
    Outcome *outcome;
    const Study *study;
    TeamId team_count;
    PoolId pool_count;
    Market *markets;    /* by PoolId; only the first pool of a model has stakes */
    Market **market_of; /* by PoolId */
    GArray *lenders;    /* of TeamId: NO_ID, then each that has owned something */
    bool *is_lender;    /* by TeamId */
    GArray **debts;     /* by TeamId, or NULL: by lender, GPU-hours */
    bool has_ownership;
};

static double *by_lender(const Loans *loans, GArray **array)
{
    if (!*array)
        *array = g_array_new(FALSE, TRUE, sizeof(double));
    return (double *)(void *)g_array_set_size(*array, loans->lenders->len)->data;
}

static void free_arrays(GArray **arrays, TeamId count)
{
    for (TeamId i = 0; i < count; i++)
        g_clear_pointer(&arrays[i], g_array_unref);
    g_free(arrays);
}

Loans *loans_create(Outcome *outcome, const Study *study)
{
    const Catalog *catalog = outcome->scenario.catalog;
    TeamId teams = (TeamId)catalog_team_count(catalog);
    PoolId pools = (PoolId)catalog_pool_count(catalog);
    Loans *loans = g_new(Loans, 1);
    *loans = (Loans){outcome,
                     study,
                     teams,
                     pools,
                     .markets = g_new0(Market, pools),
                     .market_of = g_new(Market *, pools),
                     .lenders = g_array_new(FALSE, FALSE, sizeof(TeamId)),
                     .is_lender = g_new0(bool, teams),
                     .debts = g_new0(GArray *, teams)};
    g_array_append_vals(loans->lenders, &(TeamId){NO_ID}, 1);
    for (PoolId pool = 0; pool < pools; pool++) {
        PoolId first = 0;
        while (!g_str_equal(catalog_pool_model(catalog, first), catalog_pool_model(catalog, pool)))
            first++;
        loans->market_of[pool] = &loans->markets[first];
        if (first == pool)
            loans->markets[pool] =
                (Market){pool, g_new0(Stake, teams), .counted_at = study->period.from,
                         .given = g_array_new(FALSE, TRUE, sizeof(double)),
                         .noted = g_new0(GArray *, teams)};
    }
    return loans;
}

static void let_time_pass(Loans *loans, Market *market, Millis now)
{
    Millis length = stretch_overlap((Stretch){market->counted_at, now}, loans->study->period);
    market->counted_at = now;
    if (!length)
        return;
    int64_t excess = stakes_settle(market->stakes, loans->team_count, market->unowned_milli);
    int64_t from_nobody = excess;
    double *given = by_lender(loans, &market->given);
    double hours_per_milli = excess ? (double)length / HOUR_MS / (double)excess : 0;
    for (guint i = 1; i < loans->lenders->len; i++) {
        TeamId team = g_array_index(loans->lenders, TeamId, i);
        const Stake *stake = &market->stakes[team];
        Hours *hours = outcome_hours(loans->outcome, team);
        hours->owned += gpu_hours_of(stake->owned_milli, length);
        hours->lent += gpu_hours_of(stake->lent_milli, length);
        hours->charges += gpu_hours_of(stake_unused_milli(stake) - stake->lent_milli, length) *
                          loans->outcome->rates[market->pool].idle;
        given[i] += (double)stake->lent_milli * hours_per_milli;
        from_nobody -= stake->lent_milli;
    }
    given[0] += (double)from_nobody * hours_per_milli;
    loans->outcome->capacity_gpu_hours += gpu_hours_of(market->healthy_milli, length);
}

/* Call it before the team's stake changes. */
static void update_debts(Loans *loans, Market *market, TeamId team)
{
    double gpus = (double)stake_excess_milli(&market->stakes[team]) / MILLI;
    const double *given = by_lender(loans, &market->given);
    double *noted = by_lender(loans, &market->noted[team]);
    double *debts = by_lender(loans, &loans->debts[team]);
    for (guint i = 0; i < loans->lenders->len; i++) {
        debts[i] += gpus * (given[i] - noted[i]);
        noted[i] = given[i];
    }
}

void loans_change_use(Loans *loans, TeamId team, PoolId pool, int64_t gpu_milli, Millis now)
{
    Market *market = loans->market_of[pool];
    let_time_pass(loans, market, now);
    update_debts(loans, market, team);
    market->stakes[team].used_milli += gpu_milli;
}

static Stake read_stake(const Loans *loans, const Market *market, Engine *engine, TeamId team)
{
    Stake stake = {.used_milli = market->stakes[team].used_milli};
    for (PoolId pool = market->pool; pool < loans->pool_count; pool++) {
        int64_t owned =
            loans->market_of[pool] == market ? engine_team(engine, team, pool).owned_gpus : 0;
        if (owned <= 0)
            continue;
        stake.owned_milli += owned * MILLI;
        if (catalog_pool_team(loans->outcome->scenario.catalog, pool) == NO_ID)
            stake.lends_milli += MIN(engine_lend_limit_milli(engine, team, pool), owned * MILLI);
    }
    return stake;
}

static void read_market(Loans *loans, Market *market, Engine *engine)
{
    market->healthy_milli = 0;
    for (PoolId pool = market->pool; pool < loans->pool_count; pool++)
        if (loans->market_of[pool] == market)
            market->healthy_milli += engine_pool(engine, pool).healthy_gpus * MILLI;
    int64_t unowned_milli = market->healthy_milli;
    for (TeamId team = 0; team < loans->team_count; team++) {
        Stake stake = read_stake(loans, market, engine, team);
        if (stake.owned_milli && !loans->is_lender[team]) {
            loans->is_lender[team] = true;
            g_array_append_val(loans->lenders, team);
        }
        if (stake.used_milli && stake.owned_milli != market->stakes[team].owned_milli)
            update_debts(loans, market, team);
        market->stakes[team] = stake;
        unowned_milli -= stake.owned_milli;
    }
    market->unowned_milli = MAX(unowned_milli, 0);
}

void loans_read_ownership(Loans *loans, Engine *engine, Millis now)
{
    for (PoolId pool = 0; pool < loans->pool_count; pool++) {
        Market *market = loans->market_of[pool];
        if (market->pool != pool)
            continue;
        if (loans->has_ownership)
            let_time_pass(loans, market, now);
        read_market(loans, market, engine);
    }
    loans->has_ownership = true;
}

static void close_market(Loans *loans, Market *market)
{
    let_time_pass(loans, market, NEVER);
    for (TeamId team = 0; team < loans->team_count; team++)
        if (market->stakes[team].used_milli)
            update_debts(loans, market, team);
    free_arrays(market->noted, loans->team_count);
    g_array_unref(market->given);
    g_free(market->stakes);
}

static void list_debts(const Loans *loans, TeamId team)
{
    Outcome *outcome = loans->outcome;
    for (guint i = 0; loans->debts[team] && i < loans->debts[team]->len; i++) {
        TeamId lender = g_array_index(loans->lenders, TeamId, i);
        Loan loan = {lender == NO_ID ? NO_ID : outcome->teams[lender], outcome->teams[team],
                     g_array_index(loans->debts[team], double, i)};
        outcome_hours(outcome, team)->borrowed += loan.gpu_hours;
        if (loan.gpu_hours > 0)
            g_array_append_val(outcome->loans, loan);
    }
}

void loans_finish(Loans *loans)
{
    /* A run that rejects every job makes no decision, but has GPUs all the same. */
    if (!loans->has_ownership) {
        const Scenario *scenario = &loans->outcome->scenario;
        g_autoptr(Engine) engine = cluster_create_engine(scenario->cluster, scenario->catalog);
        loans_read_ownership(loans, engine, loans->study->period.from);
    }
    for (PoolId pool = 0; pool < loans->pool_count; pool++)
        if (loans->market_of[pool]->pool == pool)
            close_market(loans, &loans->markets[pool]);
    for (TeamId team = 0; team < loans->team_count; team++)
        list_debts(loans, team);
    free_arrays(loans->debts, loans->team_count);
    g_free(loans->is_lender);
    g_array_unref(loans->lenders);
    g_free(loans->market_of);
    g_free(loans->markets);
    g_free(loans);
}
