#include "service/spending.h"

#include "ledger/spans.h"

enum {
    /* A count reads the whole period, so a busy service rests this many times as long after one. */
    REST_PER_COUNT = 50,
};

struct Spending {
    Ledger *ledger;
    const Catalog *catalog;
    Engine *engine;
    Budgets *budgets;
    int64_t counted_revision;
    int64_t rests_until_us; /* on the monotonic clock */
};

static void recall(void *context, const Span *span)
{
    Spending *spending = context;
    TeamId team = catalog_find_team(spending->catalog, span->team, NULL);
    if (team != NO_ID)
        budgets_recall(spending->budgets, team, span->gpu_milli, span->from, span->until);
}

static void count(Spending *spending, Millis now)
{
    spending->budgets = budgets_create(spending->catalog, now);
    spending->counted_revision = spans_revision(spending->ledger);
    if (budgets_earliest(spending->budgets) < NEVER)
        spans_each(spending->ledger, budgets_earliest(spending->budgets), recall, spending);
}

/* A job may turn out to have ended earlier than was known, which gives hours back. */
static void recount(Spending *spending, Millis now)
{
    int64_t began_us = g_get_monotonic_time();
    g_autoptr(Budgets) old = spending->budgets;
    count(spending, now);
    for (TeamId team = 0; team < (TeamId)catalog_team_count(spending->catalog); team++)
        if (catalog_team(spending->catalog, team)->budget.gpu_hours_milli &&
            budgets_status(old, team, now).is_spent &&
            !budgets_status(spending->budgets, team, now).is_spent)
            engine_restrain(spending->engine, team, RESTRAINT_NONE, NEVER);
    spending->rests_until_us = began_us + (g_get_monotonic_time() - began_us) * REST_PER_COUNT;
}

Spending *spending_create(Ledger *ledger, const Catalog *catalog, Engine *engine, Millis now)
{
    Spending *spending = g_new(Spending, 1);
    *spending = (Spending){ledger, catalog, engine};
    count(spending, now);
    return spending;
}

void spending_destroy(Spending *spending)
{
    if (!spending)
        return;
    budgets_destroy(spending->budgets);
    g_free(spending);
}

Millis spending_update(Spending *spending, Millis now)
{
    if (budgets_earliest(spending->budgets) >= NEVER)
        return NEVER;
    Millis count_at = NEVER;
    if (spending->counted_revision != spans_revision(spending->ledger))
        count_at = now + (spending->rests_until_us - g_get_monotonic_time()) / 1000;
    if (count_at <= now) {
        recount(spending, now);
        count_at = NEVER;
    }
    Millis due = budgets_update(spending->budgets, spending->engine, now);
    return MIN(due, count_at);
}

const Budgets *spending_budgets(const Spending *spending)
{
    return spending->budgets;
}
