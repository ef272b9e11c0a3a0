/* What holds for the whole cluster, as sentences, each with the key that sets it. */
#include "policy/prose.h"

#include <inttypes.h>

#include "policy/words.h"

void prose_add(json_t *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(lines, json_text(text));
}

G_GNUC_PRINTF(3, 4) static void add_rule(json_t *rules, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(rules, json_pack("{ss? so}", "key", key, "message", json_text(text)));
}

/* `before` the span and `after` it; or `never`. */
static void add_span(json_t *rules, const char *key, Millis span, const char *before,
                     const char *after, const char *never)
{
    if (span == NEVER)
        add_rule(rules, key, "%s", never);
    else
        add_rule(rules, key, "%s %s%s", before, quantity_duration(span).text, after);
}

static json_t *list_hardware(const Catalog *catalog, Engine *engine)
{
    const Policy *policy = catalog_policy(catalog);
    json_t *rules = json_array();
    for (PoolId pool = 0; engine && pool < (PoolId)catalog_pool_count(catalog); pool++) {
        PoolStatus status = engine_pool(engine, pool);
        add_rule(rules, NULL, "%s: %s, %" PRId64 " owned and %" PRId64 " unowned",
                 catalog_pool_name(catalog, pool), words_gpus(status.gpus * MILLI).text,
                 status.promised_gpus, MAX(status.gpus - status.promised_gpus, 0));
    }
    for (guint i = 0; i < policy->pools->len; i++) {
        const PolicyPool *pool = &g_array_index(policy->pools, PolicyPool, i);
        g_autofree char *models = g_strjoinv(", ", pool->models);
        g_autofree char *nodes = g_strjoinv(", ", pool->nodes);
        add_rule(rules, "pools", "pool %s: %s on %s", pool->name, *models ? models : "any model",
                 *nodes ? nodes : "any node");
    }
    g_autoptr(GString) levels = g_string_new(NULL);
    for (int32_t i = 0; i < (int32_t)policy->levels->len; i++) {
        const PolicyLevel *level = policy_level(policy, i);
        const char *joint = i + 1 < (int32_t)policy->levels->len ? ", " : " or ";
        g_string_append_printf(levels, "%s%s (%s)", i ? joint : "", level->name, level->label);
    }
    add_rule(rules, "topology", "A gang can ask to stay within one %s.", levels->str);
    return rules;
}

/* " from A until B", without the ends that are open. */
static char *describe_window(const Policy *policy, Millis from, Millis until)
{
    return g_strconcat(from ? " from " : "",
                       from ? quantity_moment(from, policy->timezone).text : "",
                       until < NEVER ? " until " : "",
                       until < NEVER ? quantity_moment(until, policy->timezone).text : "", NULL);
}

static void add_drain(json_t *rules, const Policy *policy, const PolicyDrain *drain)
{
    g_autoptr(GString) gpus = g_string_new(NULL);
    for (guint i = 0; i < drain->gpus->len; i++)
        g_string_append_printf(gpus, "%s%d%s", i ? ", " : "GPU ",
                               g_array_index(drain->gpus, int32_t, i),
                               i + 1 < drain->gpus->len ? "" : " of ");
    g_autofree char *nodes = g_strjoinv(", ", drain->nodes);
    g_autofree char *window = describe_window(policy, drain->from, drain->until);
    add_rule(rules, "drains", "drain: %s%s%s", gpus->str, nodes, window);
}

static void add_booking(json_t *rules, const Policy *policy, const PolicyBooking *booking)
{
    g_autofree char *window = describe_window(policy, booking->from, booking->until);
    add_rule(rules, "bookings", "booking: %s%s%s for %s%s", words_gpus(booking->gpus * MILLI).text,
             booking->model ? " of " : "", booking->model ? booking->model : "",
             policy_team(policy, booking->team)->name, window);
}

/* Those that were made by command have no line, and are no part of the file. */
static json_t *list_calendar(const Policy *policy)
{
    json_t *rules = json_array();
    add_rule(rules, "timezone", "Days, weeks and months follow the clocks of %s.",
             g_time_zone_get_identifier(policy->timezone));
    add_span(rules, "queueing.keep_booked_free", policy->rules.keep_booked_free,
             "Booked GPUs that the team leaves idle are lent after", ".",
             "Booked GPUs are never lent.");
    for (guint i = 0; i < policy->drains->len; i++)
        if (g_array_index(policy->drains, PolicyDrain, i).line)
            add_drain(rules, policy, &g_array_index(policy->drains, PolicyDrain, i));
    for (guint i = 0; i < policy->bookings->len; i++)
        if (g_array_index(policy->bookings, PolicyBooking, i).line)
            add_booking(rules, policy, &g_array_index(policy->bookings, PolicyBooking, i));
    return rules;
}

static json_t *list_preemption(const Rules *given)
{
    json_t *rules = json_array();
    add_rule(rules, "preemption.grace", "A job that is preempted has %s to save its work and stop.",
             quantity_duration(given->grace).text);
    add_rule(rules, "preemption.max_grace",
             "It may ask for up to %s, so an owner may wait that long.",
             quantity_duration(given->max_grace).text);
    if (given->min_runtime)
        add_span(rules, "preemption.min_runtime", given->min_runtime, "A standard job is safe for",
                 " after each start.", "A standard job is never preempted.");
    else
        add_rule(rules, "preemption.min_runtime", "A borrower can be preempted from its start.");
    add_span(rules, "preemption.stop_borrowing_after", given->stop_borrowing_after,
             "A job that has lost",
             " of work to several preemptions waits for its team's own GPUs.",
             "A job goes on borrowing however much work it has lost.");
    return rules;
}

static json_t *list_fairness(const Policy *policy)
{
    const Rules *given = &policy->rules;
    json_t *rules = json_array();
    add_rule(rules, "fairness.half_life",
             "Idle GPUs go first to the team that has borrowed least for its weight. Past "
             "borrowing counts half after %s.",
             quantity_duration(given->half_life).text);
    for (guint i = 0; i < policy->costs->len; i++) {
        const PolicyAmount *cost = &g_array_index(policy->costs, PolicyAmount, i);
        add_rule(rules, "fairness.costs", "Each %s counts for %s.", cost->model,
                 quantity_milli(cost->gpu_milli).text);
    }
    add_span(rules, "preemption.rebalance_after", given->rebalance_after, "After a wait of",
             ", a job may preempt teams that borrow more than their share.",
             "No job is preempted to even out borrowing.");
    if (given->rebalance_after < NEVER)
        add_span(rules, "preemption.max_loss", given->max_loss, "That may cost a job at most",
                 " of unsaved work.", "That may cost a job any amount of unsaved work.");
    add_span(rules, "queueing.hold_after", given->hold_after, "After a wait of",
             ", GPUs are held for a job that is too large for what its team owns.",
             "GPUs are never held for a job that is too large for what its team owns.");
    for (guint i = 0; i < policy->priorities->len; i++) {
        const PolicyPriority *priority = &g_array_index(policy->priorities, PolicyPriority, i);
        add_rule(rules, "priorities", "The priority %s is %d.", priority->name, priority->value);
    }
    return rules;
}

char *prose_idle(const IdleRules *rules)
{
    if (rules->after == NEVER)
        return g_strdup("A job is never warned of idle GPUs.");
    GString *out = g_string_new(NULL);
    g_string_printf(out, "A job whose GPUs are all below %s%% for %s is warned",
                    quantity_milli(rules->below_milli).text, quantity_duration(rules->after).text);
    if (rules->then != IDLE_REPORT)
        g_string_append_printf(out, ", and %s later %s, %s it is protected",
                               quantity_duration(rules->warning).text,
                               rules->then == IDLE_END ? "ended" : "made to give way to any other",
                               rules->includes_protected ? "even if" : "unless");
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

static json_t *list_waste(const Policy *policy)
{
    static const char *const FATES[] = {[STRANGERS_REPORT] = "reported",
                                        [STRANGERS_WARN] = "warned",
                                        [STRANGERS_END] = "warned, and later ended"};
    json_t *rules = json_array();
    g_autofree char *idle = prose_idle(&policy->idle);
    add_rule(rules, "idle", "%s", idle);
    add_rule(rules, "strangers", "On a server, a process that uses a GPU outside any job is %s.",
             FATES[policy->strangers.then]);
    return rules;
}

static void add_prices(json_t *rules, const char *key, const char *what, const GArray *prices,
                       const char *currency)
{
    for (guint i = 0; i < prices->len; i++) {
        const PolicyAmount *price = &g_array_index(prices, PolicyAmount, i);
        add_rule(rules, key, "%s GPU-hour%s%s costs %s %s.", what, price->model ? " of " : "",
                 price->model ? price->model : "", quantity_milli(price->gpu_milli).text, currency);
    }
}

static json_t *list_accounts(const Policy *policy)
{
    const PolicyPrices *prices = &policy->prices;
    json_t *rules = json_array();
    if (prices->currency) {
        add_prices(rules, "prices.guaranteed", prices->borrowed->len ? "A guaranteed" : "A used",
                   prices->guaranteed, prices->currency);
        add_prices(rules, "prices.borrowed", "A borrowed", prices->borrowed, prices->currency);
        add_prices(rules, "prices.idle", "An owned but idle", prices->idle, prices->currency);
    } else {
        add_rule(rules, "prices", "GPU-hours have no price.");
    }
    add_span(rules, "audit.retention", policy->audit_retention, "Audit records are kept for", ".",
             "Audit records are kept for good.");
    return rules;
}

static json_t *section(const char *title, json_t *rules)
{
    return json_pack("{ss so}", "title", title, "rules", rules);
}

json_t *prose_sections(const Catalog *catalog, Engine *engine)
{
    const Policy *policy = catalog_policy(catalog);
    return json_pack("[oooooo]", section("Hardware", list_hardware(catalog, engine)),
                     section("Taking GPUs back", list_preemption(&policy->rules)),
                     section("Sharing fairly", list_fairness(policy)),
                     section("Wasted GPUs", list_waste(policy)),
                     section("Calendar", list_calendar(policy)),
                     section("Accounts", list_accounts(policy)));
}
