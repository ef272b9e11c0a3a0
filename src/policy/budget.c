#include "policy/budget.h"

#include <math.h>

typedef struct {
    TeamId team;
    PolicyBudget budget;
    Period period;
    double spent;      /* in thousandths of a GPU times milliseconds, up to Budgets.now */
    int64_t use_milli; /* since then */
    Millis restrained_until;
} Meter;

struct Budgets {
    const Catalog *catalog;
    GArray *meters;
    GPtrArray *by_team; /* its own Meter, or NULL */
    Millis now;
};

/* ---- The calendar ---- */

/* NEVER after the year 9999. */
static Millis start_of_day(GTimeZone *zone, const GDate *day)
{
    g_autoptr(GDateTime) start = g_date_time_new(zone, g_date_get_year(day), g_date_get_month(day),
                                                 g_date_get_day(day), 0, 0, 0);
    return start ? g_date_time_to_unix(start) * SECOND_MS : NEVER;
}

/* Starts from the day before in UTC, which is nowhere later than the local day, and steps on. */
Period budget_period(GTimeZone *zone, bool is_monthly, Millis at)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc((at - DAY_MS) / SECOND_MS);
    if (!utc)
        return (Period){at, NEVER};
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_dmy(&day, g_date_time_get_day_of_month(utc), g_date_time_get_month(utc),
                   g_date_time_get_year(utc));
    g_date_subtract_days(&day, is_monthly ? g_date_get_day(&day) - 1U
                                          : g_date_get_weekday(&day) - G_DATE_MONDAY);
    Period period = {.until = start_of_day(zone, &day)};
    do {
        if (is_monthly)
            g_date_add_months(&day, 1);
        else
            g_date_add_days(&day, 7);
        period = (Period){period.until, start_of_day(zone, &day)};
    } while (period.until <= at);
    return period;
}

/* ---- One team's meter ---- */

static double left_of(const Meter *meter)
{
    return (double)meter->budget.gpu_hours_milli * HOUR_MS - meter->spent;
}

static void charge(Meter *meter, int64_t gpu_milli, Millis from, Millis until)
{
    meter->spent += (double)gpu_milli * (double)MAX(until - MAX(from, meter->period.from), 0);
}

static void advance(const Budgets *budgets, Meter *meter, Millis now)
{
    if (now >= meter->period.until) {
        meter->period = budget_period(catalog_policy(budgets->catalog)->timezone,
                                      meter->budget.is_monthly, now);
        meter->spent = 0;
    }
    charge(meter, meter->use_milli, budgets->now, now);
}

static Millis runs_out_at(const Meter *meter, Millis now)
{
    if (!meter->use_milli || left_of(meter) <= 0)
        return NEVER;
    double span = ceil(left_of(meter) / (double)meter->use_milli);
    return span < (double)(meter->period.until - now) ? now + (Millis)span : NEVER;
}

/* ---- All of them ---- */

Budgets *budgets_create(const Catalog *catalog, Millis now)
{
    Budgets *budgets = g_new(Budgets, 1);
    *budgets = (Budgets){catalog, g_array_new(FALSE, FALSE, sizeof(Meter)), g_ptr_array_new(), now};
    for (TeamId team = 0; team < (TeamId)catalog_team_count(catalog); team++) {
        Meter meter = {team, catalog_team(catalog, team)->budget, .period.until = now};
        if (!meter.budget.gpu_hours_milli)
            continue;
        advance(budgets, &meter, now);
        g_array_append_val(budgets->meters, meter);
    }
    g_ptr_array_set_size(budgets->by_team, (int)catalog_team_count(catalog));
    for (guint i = 0; i < budgets->meters->len; i++) {
        Meter *meter = &g_array_index(budgets->meters, Meter, i);
        budgets->by_team->pdata[meter->team] = meter;
    }
    return budgets;
}

void budgets_destroy(Budgets *budgets)
{
    if (!budgets)
        return;
    g_ptr_array_unref(budgets->by_team);
    g_array_unref(budgets->meters);
    g_free(budgets);
}

/* The meter of this team or of its nearest ancestor that has one; or NULL. */
static Meter *meter_over(const Budgets *budgets, TeamId team)
{
    for (; team != NO_ID; team = catalog_team(budgets->catalog, team)->parent)
        if ((guint)team < budgets->by_team->len && budgets->by_team->pdata[team])
            return budgets->by_team->pdata[team];
    return NULL;
}

static Meter *meter_above(const Budgets *budgets, const Meter *meter)
{
    return meter_over(budgets, catalog_team(budgets->catalog, meter->team)->parent);
}

Millis budgets_earliest(const Budgets *budgets)
{
    Millis earliest = NEVER;
    for (guint i = 0; i < budgets->meters->len; i++)
        earliest = MIN(earliest, g_array_index(budgets->meters, Meter, i).period.from);
    return earliest;
}

void budgets_recall(Budgets *budgets, TeamId team, int64_t gpu_milli, Millis from, Millis until)
{
    for (Meter *meter = meter_over(budgets, team); meter; meter = meter_above(budgets, meter))
        charge(meter, gpu_milli, from, MIN(until, budgets->now));
}

static void note_use(const Budgets *budgets, Engine *engine, TeamId team)
{
    Meter *meter = meter_over(budgets, team);
    int64_t use_milli = 0;
    for (PoolId pool = 0; meter && pool < (PoolId)catalog_pool_count(budgets->catalog); pool++) {
        TeamStatus status = engine_team(engine, team, pool);
        use_milli += status.guaranteed_milli + status.borrowed_milli + status.stopping_milli;
    }
    for (; meter; meter = meter_above(budgets, meter))
        meter->use_milli += use_milli;
}

/* A restraint lapses by itself, and what is spent only grows until then. */
static void restrain_if_spent(Meter *meter, Engine *engine)
{
    if (left_of(meter) > 0 || meter->restrained_until == meter->period.until)
        return;
    meter->restrained_until = meter->period.until;
    engine_restrain(engine, meter->team,
                    meter->budget.stops_starting ? RESTRAINT_NO_STARTING : RESTRAINT_NO_BORROWING,
                    meter->period.until);
}

Millis budgets_update(Budgets *budgets, Engine *engine, Millis now)
{
    now = MAX(now, budgets->now);
    for (guint i = 0; i < budgets->meters->len; i++) {
        Meter *meter = &g_array_index(budgets->meters, Meter, i);
        advance(budgets, meter, now);
        restrain_if_spent(meter, engine);
        meter->use_milli = 0;
    }
    budgets->now = now;
    for (TeamId team = 0; budgets->meters->len && team < (TeamId)budgets->by_team->len; team++)
        note_use(budgets, engine, team);
    Millis next = NEVER;
    for (guint i = 0; i < budgets->meters->len; i++) {
        const Meter *meter = &g_array_index(budgets->meters, Meter, i);
        if (meter->use_milli || left_of(meter) <= 0)
            next = MIN(next, MIN(runs_out_at(meter, now), meter->period.until));
    }
    return next;
}

BudgetStatus budgets_status(const Budgets *budgets, TeamId team, Millis now)
{
    const Meter *own = meter_over(budgets, team);
    g_assert(own && own->team == team);
    Meter meter = *own;
    now = MAX(now, budgets->now);
    advance(budgets, &meter, now);
    return (BudgetStatus){meter.period, meter.spent / MILLI / HOUR_MS, left_of(&meter) <= 0,
                          runs_out_at(&meter, now)};
}
