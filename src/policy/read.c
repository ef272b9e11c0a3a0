/* Reads a policy file, and the rules in it that hold for all teams. */
#include "base/quantity.h"
#include "input/file.h"
#include "policy/consistency.h"
#include "policy/setting.h"

enum {
    MOST_COST = 1000,
    MOST_MIB = 16,
};

static bool read_finite_span(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field != NEVER ||
            value_fail(setting->value, error,
                       "%s cannot be never, or owners might not get their GPUs back; give a "
                       "duration such as 2m",
                       setting->key));
}

static bool read_costs(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_MAP, "a map such as {H100: 1, T4: 0.2}", error) ||
        !setting_read_gpus(setting, error))
        return false;
    const GArray *costs = setting->policy->costs;
    for (guint i = 0; i < costs->len; i++) {
        int64_t milli = g_array_index(costs, PolicyAmount, i).gpu_milli;
        if (!milli || milli > MOST_COST * MILLI)
            return value_fail(setting->value->entries[i].value, error,
                              "a cost must be from 0.001 to %d", MOST_COST);
    }
    return true;
}

static bool read_priorities(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_MAP, "a map such as {low: -10, urgent: 100}", error))
        return false;
    for (size_t i = 0; i < setting->value->count; i++) {
        const Value *name = setting->value->entries[i].key;
        const Value *number = setting->value->entries[i].value;
        int64_t value = 0;
        if (!setting_check_name(name, "a priority", error) ||
            !value_expect(number, VALUE_TEXT, name->text, "a whole number", error))
            return false;
        if (quantity_parse_integer(name->text, -UNLIMITED, UNLIMITED, &value, NULL))
            return value_fail(name, error, "a priority cannot be named %s; use a word", name->text);
        if (!quantity_parse_integer(number->text, -INT32_MAX, INT32_MAX, &value, error))
            return value_blame(number, name->text, error);
        PolicyPriority priority = {g_strdup(name->text), (int32_t)value};
        g_array_append_val(setting->policy->priorities, priority);
    }
    return true;
}

static bool read_preemption(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"grace", read_finite_span, offsetof(Rules, grace)},
        {"max_grace", read_finite_span, offsetof(Rules, max_grace)},
        {"min_runtime", setting_read_span, offsetof(Rules, min_runtime)},
        {"rebalance_after", setting_read_span, offsetof(Rules, rebalance_after)},
        {"max_loss", setting_read_span, offsetof(Rules, max_loss)},
        {"stop_borrowing_after", setting_read_span, offsetof(Rules, stop_borrowing_after)},
        {NULL},
    };
    if (!setting_read_section(setting, KEYS, error))
        return false;
    Rules *rules = setting->field;
    const Value *max_grace = value_get(setting->value, "max_grace");
    if (max_grace && rules->max_grace < rules->grace)
        return value_fail(max_grace, error,
                          "max_grace is below the grace of %s, which every job gets; raise it",
                          quantity_duration(rules->grace).text);
    rules->max_grace = MAX(rules->max_grace, rules->grace);
    return true;
}

static bool read_queueing(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"hold_after", setting_read_span, offsetof(Rules, hold_after)},
        {"keep_booked_free", setting_read_span, offsetof(Rules, keep_booked_free)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error);
}

static bool read_fairness(const Setting *setting, GError **error)
{
    static const Key KEYS[] = {
        {"half_life", setting_read_span, offsetof(Policy, rules.half_life)},
        {"costs", read_costs, offsetof(Policy, costs)},
        {NULL},
    };
    return setting_read_section(setting, KEYS, error) &&
           (setting->policy->rules.half_life < NEVER ||
            value_fail(setting->value, error,
                       "half_life cannot be never; give a duration such as 7d"));
}

static bool read_root(Policy *policy, const Value *root, GError **error)
{
    static const Key KEYS[] = {
        {"priorities", read_priorities, offsetof(Policy, priorities)}, /* which teams refer to */
        {"idle", setting_read_idle, offsetof(Policy, idle)},           /* which teams start from */
        {"teams", setting_read_teams, offsetof(Policy, teams)},
        {"each_user", setting_read_each_user, 0},
        {"preemption", read_preemption, offsetof(Policy, rules)},
        {"queueing", read_queueing, offsetof(Policy, rules)},
        {"fairness", read_fairness, 0},
        {"strangers", setting_read_strangers, offsetof(Policy, strangers)},
        {"pools", setting_read_pools, 0},
        {"drains", setting_read_drains, 0},
        {"bookings", setting_read_bookings, 0},
        {"webhooks", setting_read_webhooks, 0},
        {"topology", setting_read_topology, 0},
        {"prices", setting_read_prices, offsetof(Policy, prices)},
        {"audit", setting_read_audit, 0},
        {"timezone", setting_read_timezone, 0},
        {NULL},
    };
    return setting_read_section(&(Setting){policy, "the policy", root, policy}, KEYS, error) &&
           (policy->teams->len ||
            value_fail(root, error,
                       "the policy has no teams; add one, as in teams: {vision: {guarantee: 8}}"));
}

Policy *policy_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(Document) document = document_parse(path, text, error);
    if (!document)
        return NULL;
    g_autoptr(Policy) policy = policy_create(path);
    policy->text = g_strdup(text);
    if (!read_root(policy, document_root(document), error) || !consistency_check(policy, error))
        return NULL;
    return g_steal_pointer(&policy);
}

Policy *policy_copy(const Policy *policy)
{
    return policy->path ? policy_parse(policy->path, policy->text, NULL) : policy_default();
}

Policy *policy_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    return text ? policy_parse(path, text, error) : NULL;
}
