#include "service/spending.h"

#include "ledger/audit.h"
#include "ledger/bookmarks.h"
#include "ledger/spans.h"
#include "ledger/usage.h"
#include "policy/words.h"
#include "service/clock.h"
#include "service/log.h"

#define BOOKMARK "budget"

enum {
    /* A count reads the whole period, so a busy service rests this many times as long after one. */
    REST_PER_COUNT = 50,
    NEARLY_PER_CENT = 80,
};

/* Added to the start of its period, which is a whole second, it makes a team's bookmark. */
typedef enum {
    STAGE_AMPLE,
    STAGE_NEARLY_SPENT,
    STAGE_SPENT,
} Stage;

struct Spending {
    Ledger *ledger;
    const Catalog *catalog;
    Engine *engine;
    Budgets *budgets;
    int64_t counted_revision;
    int64_t rests_until_us; /* on the monotonic clock */
    GHashTable *announced;  /* the bookmarks that have been read, by TeamId */
};

/* A time within which no budget's period begins. */
typedef struct {
    const Spending *spending;
    Millis until;
} Part;

/* So all of its use may as well have been in its last millisecond. */
static void recall(void *context, const UsageShare *share)
{
    const Part *part = context;
    TeamId team =
        share->user ? catalog_find_team(part->spending->catalog, share->team, NULL) : NO_ID;
    if (team != NO_ID)
        budgets_recall(part->spending->budgets, team, share->amounts[USAGE_USED], part->until - 1,
                       part->until);
}

static void count(Spending *spending, Millis now)
{
    spending->budgets = budgets_create(spending->catalog, now);
    spending->counted_revision = spans_revision(spending->ledger);
    GTimeZone *zone = catalog_policy(spending->catalog)->timezone;
    Millis week = budget_period(zone, false, now).from;
    Millis month = budget_period(zone, true, now).from;
    for (Millis from = budgets_earliest(spending->budgets); from < now;) {
        Part part = {spending, from < MAX(week, month) ? MAX(week, month) : now};
        if (!usage_count(spending->ledger, &from, part.until, recall, &part, NULL))
            return;
    }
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
    *spending = (Spending){ledger, catalog, engine,
                           .announced = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    count(spending, now);
    return spending;
}

void spending_destroy(Spending *spending)
{
    if (!spending)
        return;
    budgets_destroy(spending->budgets);
    g_hash_table_unref(spending->announced);
    g_free(spending);
}

void spending_add_teams(Spending *spending)
{
    const Policy *policy = catalog_policy(spending->catalog);
    if (policy->each_user == NO_ID ||
        !policy_team(policy, policy->each_user)->budget.gpu_hours_milli)
        return;
    Millis now = clock_now();
    budgets_destroy(spending->budgets);
    count(spending, now);
    budgets_update(spending->budgets, spending->engine, now);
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

static void announce(Spending *spending, const PolicyTeam *team, const BudgetStatus *status,
                     Millis now)
{
    g_autofree char *part = g_strdup_printf("over %d%% of", NEARLY_PER_CENT);
    g_autofree char *message = g_strdup_printf(
        "team %s has used %s its %s GPU-hours for this %s; %s cannot %s until the budget renews in "
        "%s",
        team->name, status->is_spent ? "all" : part,
        quantity_milli(team->budget.gpu_hours_milli).text, words_budget_period(&team->budget),
        status->is_spent ? "its jobs" : "once they are spent, its jobs",
        team->budget.stops_starting ? "start" : "borrow",
        quantity_duration(status->period.until - now).text);
    AuditRecord record = {now, status->is_spent ? "budget.spent" : "budget.nearly-spent",
                          .team = team->name, .message = message};
    record.reason = record.kind + strlen("budget.");
    audit_append(spending->ledger, record, NULL);
    log_with_fields(json_pack("{ss ss so}", "event", "budget", "reason", record.reason, "team",
                              json_text(team->name)),
                    message);
}

static int64_t *bookmark_of(Spending *spending, TeamId id)
{
    int64_t *mark = g_hash_table_lookup(spending->announced, GINT_TO_POINTER(id));
    if (!mark) {
        mark = g_new(int64_t, 1);
        *mark =
            bookmark_get(spending->ledger, BOOKMARK, catalog_team(spending->catalog, id)->name, 0);
        g_hash_table_insert(spending->announced, GINT_TO_POINTER(id), mark);
    }
    return mark;
}

/* A stage that falls, as when the budget is raised, can be announced again. */
static Millis announce_team(Spending *spending, TeamId id, Millis now)
{
    const PolicyTeam *team = catalog_team(spending->catalog, id);
    BudgetStatus status = budgets_status(spending->budgets, id, now);
    double whole = (double)team->budget.gpu_hours_milli / MILLI;
    double until_nearly = whole * NEARLY_PER_CENT / 100 - status.spent_gpu_hours;
    Stage stage = status.is_spent    ? STAGE_SPENT
                  : until_nearly > 0 ? STAGE_AMPLE
                                     : STAGE_NEARLY_SPENT;
    int64_t *mark = bookmark_of(spending, id);
    int64_t reached = status.period.from + stage;
    if (stage != STAGE_AMPLE && *mark != reached && *mark != status.period.from + STAGE_SPENT)
        announce(spending, team, &status, now);
    if (*mark != reached)
        bookmark_set(spending->ledger, BOOKMARK, team->name, reached);
    *mark = reached;
    if (stage != STAGE_AMPLE || status.runs_out_at == NEVER)
        return NEVER;
    double part = until_nearly / (whole - status.spent_gpu_hours);
    return now + 1 + (Millis)((double)(status.runs_out_at - now) * part);
}

Millis spending_announce(Spending *spending, Millis now)
{
    Millis due = NEVER;
    if (budgets_earliest(spending->budgets) >= NEVER)
        return due;
    for (TeamId id = 0; id < (TeamId)catalog_team_count(spending->catalog); id++) {
        if (!catalog_team(spending->catalog, id)->budget.gpu_hours_milli)
            continue;
        Millis next = announce_team(spending, id, now);
        due = MIN(due, next);
    }
    return due;
}

const Budgets *spending_budgets(const Spending *spending)
{
    return spending->budgets;
}
