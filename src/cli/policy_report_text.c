/* A policy in plain words: a team's promise on one line, and its terms below. */
#include "cli/policy_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/print.h"
#include "policy/words.h"

/* "16 GPUs of H100 and 4 GPUs of A100" */
static char *describe_amounts(const GArray *amounts)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        g_string_append(out, i ? " and " : "");
        if (amount->is_percentage)
            g_string_append_printf(out, "%s%s", words_amount(amount).text,
                                   amount->model ? "" : " of every model");
        else if (amount->shape.count)
            g_string_append_printf(out, "%d × %s", amount->shape.count,
                                   words_gpus(amount->shape.gpus * MILLI).text);
        else
            g_string_append(out, words_gpus(amount->gpu_milli).text);
        if (amount->model)
            g_string_append_printf(out, " of %s", amount->model);
    }
    return g_string_free(out, FALSE);
}

static void print_amounts(const char *lead, const GArray *amounts)
{
    g_autofree char *text = describe_amounts(amounts);
    if (amounts->len)
        print_line("  %s %s", lead, text);
}

static void print_names(const char *lead, GStrv names)
{
    g_autofree char *text = g_strjoinv(", ", names);
    if (*names)
        print_line("  %s: %s", lead, text);
}

static void print_terms(const PolicyTeam *team)
{
    print_names("classes", team->classes);
    if (team->default_class != CLASS_STANDARD)
        print_line("  jobs are %s by default", words_class(team->default_class));
    if (team->min_priority)
        print_line("  takes its members' jobs of priority %d or more", team->min_priority);
    if (team->max_priority < INT32_MAX)
        print_line("  priorities go up to %d", team->max_priority);
    if (team->default_time_limit < NEVER)
        print_line("  jobs run for %s by default",
                   quantity_duration(team->default_time_limit).text);
    if (team->max_time_limit < NEVER)
        print_line("  jobs run for at most %s", quantity_duration(team->max_time_limit).text);
}

static void print_promises(const Catalog *catalog, Engine *engine, TeamId id)
{
    const char *name = catalog_team(catalog, id)->name;
    PoolId pool_count = (PoolId)catalog_pool_count(catalog);
    bool owns_any = false;
    for (PoolId pool = 0; pool < pool_count; pool++) {
        if (!engine_team(engine, id, pool).promised_gpus)
            continue;
        owns_any = true;
        g_autofree char *promise = words_promise(engine, id, pool);
        if (pool_count == 1)
            print_line("%s: %s", name, promise);
        else
            print_line("%s (%s): %s", name, catalog_pool_name(catalog, pool), promise);
    }
    if (!owns_any)
        print_line("%s: no GPUs of its own; may borrow", name);
}

static bool has_children(const Catalog *catalog, TeamId id)
{
    for (TeamId other = 0; other < (TeamId)catalog_team_count(catalog); other++)
        if (catalog_team(catalog, other)->parent == id)
            return true;
    return false;
}

static char *describe_idle(const IdleRules *rules)
{
    return g_strdup_printf("idle: after %s, below %s%%, warning %s, then %s, protected %s",
                           quantity_duration(rules->after).text,
                           quantity_milli(rules->below_milli).text,
                           quantity_duration(rules->warning).text, idle_action_name(rules->then),
                           rules->includes_protected ? "include" : "spare");
}

static void print_own_idle(const Policy *policy, const PolicyTeam *team)
{
    g_autofree char *own = describe_idle(&team->idle);
    g_autofree char *common = describe_idle(&policy->idle);
    if (!g_str_equal(own, common))
        print_line("  %s", own);
}

static void print_team(const Catalog *catalog, Engine *engine, TeamId id)
{
    const PolicyTeam *team = catalog_team(catalog, id);
    g_autofree char *guarantee = describe_amounts(team->guarantee);
    if (team->is_personal)
        print_line("each user who is in no team: a team of their own, which may borrow");
    else if (engine)
        print_promises(catalog, engine, id);
    else
        print_line("%s: %s", team->name, *guarantee ? guarantee : "no GPUs of its own; may borrow");
    if (*guarantee && has_children(catalog, id))
        print_line("  owns %s together with its children", guarantee);
    if (team->parent != NO_ID)
        print_line("  is part of %s", catalog_team(catalog, team->parent)->name);
    print_amounts("uses at most", team->limit);
    print_amounts("lends at most", team->lend_limit);
    print_amounts("lets each user have at most", team->user_limit);
    if (team->budget.gpu_hours_milli)
        print_line("  stops %s after %s GPU-hours a %s",
                   team->budget.stops_starting ? "starting jobs" : "borrowing",
                   quantity_milli(team->budget.gpu_hours_milli).text,
                   words_budget_period(&team->budget));
    print_line("  borrows with weight %s", quantity_milli(team->weight_milli).text);
    if (team->least_served_first)
        print_line("  serves the user who has had least first");
    print_terms(team);
    print_own_idle(catalog_policy(catalog), team);
    print_names("users", team->users);
    print_names("groups", team->groups);
    print_names("leads", team->leads);
    print_names("namespaces", team->namespaces);
    print_names("dedicated nodes", team->nodes);
}

static void print_pools(const Catalog *catalog, Engine *engine)
{
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        PoolStatus status = engine_pool(engine, pool);
        print_line("%s: %s, %" PRId64 " owned and %" PRId64 " unowned",
                   catalog_pool_name(catalog, pool), words_gpus(status.gpus * MILLI).text,
                   status.promised_gpus, status.gpus - status.promised_gpus);
    }
}

static void print_named_pool(const PolicyPool *pool)
{
    g_autofree char *models = g_strjoinv(", ", pool->models);
    g_autofree char *nodes = g_strjoinv(", ", pool->nodes);
    print_line("pool %s: %s on %s", pool->name, *models ? models : "any model",
               *nodes ? nodes : "any node");
}

/* " from A until B", without the ends that are open. */
static char *describe_window(const Policy *policy, Millis from, Millis until)
{
    return g_strconcat(from ? " from " : "",
                       from ? quantity_moment(from, policy->timezone).text : "",
                       until < NEVER ? " until " : "",
                       until < NEVER ? quantity_moment(until, policy->timezone).text : "", NULL);
}

static void print_drain(const Policy *policy, const PolicyDrain *drain)
{
    g_autoptr(GString) gpus = g_string_new(NULL);
    for (guint i = 0; i < drain->gpus->len; i++)
        g_string_append_printf(gpus, "%s%d%s", i ? ", " : "GPU ",
                               g_array_index(drain->gpus, int32_t, i),
                               i + 1 < drain->gpus->len ? "" : " of ");
    g_autofree char *nodes = g_strjoinv(", ", drain->nodes);
    g_autofree char *window = describe_window(policy, drain->from, drain->until);
    print_line("drain: %s%s%s", gpus->str, nodes, window);
}

static void print_booking(const Policy *policy, const PolicyBooking *booking)
{
    g_autofree char *window = describe_window(policy, booking->from, booking->until);
    print_line("booking: %s%s%s for %s%s", words_gpus(booking->gpus * MILLI).text,
               booking->model ? " of " : "", booking->model ? booking->model : "",
               policy_team(policy, booking->team)->name, window);
}

static void print_arrangements(const Policy *policy)
{
    for (guint i = 0; i < policy->pools->len; i++)
        print_named_pool(&g_array_index(policy->pools, PolicyPool, i));
    for (guint i = 0; i < policy->drains->len; i++)
        print_drain(policy, &g_array_index(policy->drains, PolicyDrain, i));
    for (guint i = 0; i < policy->bookings->len; i++)
        print_booking(policy, &g_array_index(policy->bookings, PolicyBooking, i));
    g_autoptr(GString) levels = g_string_new(NULL);
    for (int32_t i = 0; i < (int32_t)policy->levels->len; i++)
        g_string_append_printf(levels, "%s%s (%s)", i ? ", " : "", policy_level(policy, i)->name,
                               policy_level(policy, i)->label);
    print_line("topology: %s", levels->str);
    print_line("timezone: %s", g_time_zone_get_identifier(policy->timezone));
}

static void print_rules(const Policy *policy)
{
    const Rules *rules = &policy->rules;
    for (guint i = 0; i < policy->priorities->len; i++) {
        const PolicyPriority *priority = &g_array_index(policy->priorities, PolicyPriority, i);
        print_line("priority %s: %d", priority->name, priority->value);
    }
    print_line(
        "preemption: grace %s, max_grace %s, min_runtime %s, rebalance_after %s, max_loss %s, "
        "stop_borrowing_after %s",
        quantity_duration(rules->grace).text, quantity_duration(rules->max_grace).text,
        quantity_duration(rules->min_runtime).text, quantity_duration(rules->rebalance_after).text,
        quantity_duration(rules->max_loss).text,
        quantity_duration(rules->stop_borrowing_after).text);
    print_line("queueing: hold_after %s, keep_booked_free %s",
               quantity_duration(rules->hold_after).text,
               quantity_duration(rules->keep_booked_free).text);
    g_autofree char *idle = describe_idle(&policy->idle);
    print_line("%s", idle);
    print_line("fairness: half_life %s", quantity_duration(rules->half_life).text);
    for (guint i = 0; i < policy->costs->len; i++) {
        const PolicyAmount *cost = &g_array_index(policy->costs, PolicyAmount, i);
        print_line("  each %s counts for %s", cost->model, quantity_milli(cost->gpu_milli).text);
    }
}

void policy_report_text(const Catalog *catalog, Engine *engine)
{
    const Policy *policy = catalog_policy(catalog);
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++)
        print_team(catalog, engine, id);
    putchar('\n');
    if (engine)
        print_pools(catalog, engine);
    print_arrangements(policy);
    print_rules(policy);
    putchar('\n');
    print_line(engine ? "%s is valid, and these nodes can keep its promises."
                      : "%s is valid. Add --nodes FILE to check its models and totals, and to "
                        "see each promise in nodes.",
               policy->path);
}
