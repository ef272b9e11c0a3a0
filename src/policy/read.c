/* Reads a policy file. */
#include <string.h>

#include "base/quantity.h"
#include "input/file.h"
#include "policy/consistency.h"
#include "policy/setting.h"
#include "policy/words.h"

enum {
    MOST_WEIGHT = 1000000,
    MOST_COST = 1000,
    MOST_TEAMS = 10000,
    MOST_MIB = 16,
};

static const char TIMES[] = " *(?:[xX]|×) *";

static bool read_finite_span(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field != NEVER ||
            value_fail(setting->value, error,
                       "%s cannot be never, or owners might not get their GPUs back; give a "
                       "duration such as 2m",
                       setting->key));
}

/* "2x8": two nodes with 8 GPUs each. */
static bool parse_shape(const char *text, PolicyAmount *amount, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(TIMES, text, 0, 0);
    int64_t count = 0;
    int64_t gpus = 0;
    if (g_strv_length(parts) != 2 ||
        !quantity_parse_integer(parts[1], 1, MOST_GPUS_PER_NODE, &gpus, NULL) ||
        !quantity_parse_integer(parts[0], 1, MOST_GPUS / gpus, &count, NULL))
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a shape such as 2x8, which is 2 nodes with 8 GPUs each",
                         text);
    amount->shape = (Shape){(int32_t)count, (int32_t)gpus};
    amount->gpu_milli = count * gpus * MILLI;
    return true;
}

static bool parse_guarantee(const char *text, PolicyAmount *amount, GError **error)
{
    if (g_regex_match_simple(TIMES, text, 0, 0))
        return parse_shape(text, amount, error);
    amount->is_percentage = g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strchomp(g_strndup(text, strlen(text) - amount->is_percentage));
    return quantity_parse_milli(digits, amount->is_percentage ? 100 : MOST_GPUS, &amount->gpu_milli,
                                error);
}

static bool add_amount(const Setting *setting, const char *model, const Value *number,
                       GError **error)
{
    PolicyAmount amount = {.line = number->line};
    if (!value_expect(number, VALUE_TEXT, setting->key,
                      "a number of GPUs, or one for each model as in {H100: 8}", error))
        return false;
    if (g_str_equal(setting->key, "guarantee")
            ? !parse_guarantee(number->text, &amount, error)
            : !quantity_parse_milli(number->text, MOST_GPUS, &amount.gpu_milli, error))
        return value_blame(number, setting->key, error);
    amount.model = g_strdup(model);
    g_array_append_val(*(GArray **)setting->field, amount);
    return true;
}

static bool read_amounts(const Setting *setting, GError **error)
{
    const Value *value = setting->value;
    if (value->kind != VALUE_MAP)
        return add_amount(setting, NULL, value, error);
    for (size_t i = 0; i < value->count; i++) {
        const Entry *entry = &value->entries[i];
        if (!setting_check_name(entry->key, "a model", error) ||
            !add_amount(setting, entry->key->text, entry->value, error))
            return false;
    }
    return true;
}

static bool read_costs(const Setting *setting, GError **error)
{
    if (!setting_expect(setting, VALUE_MAP, "a map such as {H100: 1, T4: 0.2}", error) ||
        !read_amounts(setting, error))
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

static bool read_order(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "submit-time", "least-served", error);
}

static bool read_weight(const Setting *setting, GError **error)
{
    int64_t *weight_milli = setting->field;
    if (!setting_expect(setting, VALUE_TEXT, "a number", error))
        return false;
    return (quantity_parse_milli(setting->value->text, MOST_WEIGHT, weight_milli, NULL) &&
            *weight_milli > 0) ||
           value_fail(setting->value, error, "weight must be from 0.001 to %d, not '%.40s'",
                      MOST_WEIGHT, setting->value->text);
}

static bool read_class(const Setting *setting, GError **error)
{
    return setting_expect(setting, VALUE_TEXT, "a class such as standard", error) &&
           (words_parse_class(setting->value->text, setting->field, error) ||
            setting_blame(setting, error));
}

static bool read_classes(const Setting *setting, GError **error)
{
    if (!setting_read_names(setting, error))
        return false;
    GStrv names = *(GStrv *)setting->field;
    for (char **name = names; *name; name++) {
        JobClass class;
        if (!words_parse_class(*name, &class, error))
            return setting_blame(setting, error);
        g_free(*name);
        *name = g_strdup(words_class(class));
    }
    return *names ||
           value_fail(setting->value, error, "classes is empty; leave it out to allow all");
}

static bool read_priority(const Setting *setting, GError **error)
{
    return setting_expect(setting, VALUE_TEXT, "a number, or a name from priorities", error) &&
           (policy_parse_priority(setting->policy, setting->value->text, setting->field, error) ||
            setting_blame(setting, error));
}

static bool read_min_priority(const Setting *setting, GError **error)
{
    return read_priority(setting, error) &&
           (*(int32_t *)setting->field > 0 ||
            value_fail(setting->value, error,
                       "min_priority must be above 0, which jobs have by default"));
}

static bool read_max_priority(const Setting *setting, GError **error)
{
    return read_priority(setting, error) &&
           (*(int32_t *)setting->field >= 0 ||
            value_fail(setting->value, error,
                       "max_priority cannot be below 0, which jobs have by default"));
}

static bool read_time_limit(const Setting *setting, GError **error)
{
    return setting_read_span(setting, error) &&
           (*(Millis *)setting->field ||
            value_fail(setting->value, error, "%s must be more than 0", setting->key));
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

static const Key TEAM_KEYS[] = {
    {"guarantee", read_amounts, offsetof(PolicyTeam, guarantee)},
    {"parent", setting_read_team, offsetof(PolicyTeam, parent)},
    {"limit", read_amounts, offsetof(PolicyTeam, limit)},
    {"lend_limit", read_amounts, offsetof(PolicyTeam, lend_limit)},
    {"user_limit", read_amounts, offsetof(PolicyTeam, user_limit)},
    {"budget", setting_read_budget, offsetof(PolicyTeam, budget)},
    {"idle", setting_read_idle, offsetof(PolicyTeam, idle)},
    {"weight", read_weight, offsetof(PolicyTeam, weight_milli)},
    {"order", read_order, offsetof(PolicyTeam, least_served_first)},
    {"users", setting_read_names, offsetof(PolicyTeam, users)},
    {"groups", setting_read_names, offsetof(PolicyTeam, groups)},
    {"leads", setting_read_names, offsetof(PolicyTeam, leads)},
    {"namespaces", setting_read_names, offsetof(PolicyTeam, namespaces)},
    {"queues", setting_read_names, offsetof(PolicyTeam, queues)},
    {"nodes", setting_read_names, offsetof(PolicyTeam, nodes)},
    {"classes", read_classes, offsetof(PolicyTeam, classes)},
    {"default_class", read_class, offsetof(PolicyTeam, default_class)},
    {"min_priority", read_min_priority, offsetof(PolicyTeam, min_priority)},
    {"max_priority", read_max_priority, offsetof(PolicyTeam, max_priority)},
    {"default_time_limit", read_time_limit, offsetof(PolicyTeam, default_time_limit)},
    {"max_time_limit", read_time_limit, offsetof(PolicyTeam, max_time_limit)},
    {"service_class", read_class, offsetof(PolicyTeam, service_class)},
    {NULL},
};

/* Names come first, so that a parent may stand below its child. */
static bool read_teams(const Setting *setting, GError **error)
{
    const Value *teams = setting->value;
    if (!setting_expect(setting, VALUE_MAP, "a map such as {vision: {guarantee: 8}}", error))
        return false;
    if (teams->count > MOST_TEAMS)
        return value_fail(teams, error, "a policy can have at most %d teams", MOST_TEAMS);
    for (size_t i = 0; i < teams->count; i++) {
        const Value *name = teams->entries[i].key;
        if (!setting_check_name(name, "a team", error))
            return false;
        policy_add_team(setting->policy, name->text)->line = name->line;
    }
    for (size_t i = 0; i < teams->count; i++) {
        PolicyTeam *team = policy_team(setting->policy, (TeamId)i);
        g_autofree char *what = g_strdup_printf("team '%s'", team->name);
        Setting section = {setting->policy, what, teams->entries[i].value, team};
        if (!setting_read_section(&section, TEAM_KEYS, error))
            return false;
    }
    return true;
}

/* It has those of a team's keys that can hold for any number of teams. */
static bool read_each_user(const Setting *setting, GError **error)
{
    static const char *const NAMES[] = {"limit",          "budget",
                                        "idle",           "weight",
                                        "classes",        "default_class",
                                        "max_priority",   "default_time_limit",
                                        "max_time_limit", NULL};
    Key keys[G_N_ELEMENTS(NAMES)] = {{NULL}};
    size_t count = 0;
    for (const Key *key = TEAM_KEYS; key->name; key++)
        if (g_strv_contains(NAMES, key->name))
            keys[count++] = *key;
    Policy *policy = setting->policy;
    if (policy_find_team(policy, setting->key, NULL) != NO_ID)
        return value_fail(setting->value, error, "a team is named each_user too; rename it");
    policy->each_user = (TeamId)policy->teams->len;
    PolicyTeam *pattern = policy_add_team(policy, setting->key);
    g_hash_table_remove(policy->team_ids, pattern->name);
    pattern->is_personal = true;
    pattern->line = setting->value->line;
    return setting_read_section(&(Setting){policy, setting->key, setting->value, pattern}, keys,
                                error);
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
        {"teams", read_teams, offsetof(Policy, teams)},
        {"each_user", read_each_user, 0},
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
