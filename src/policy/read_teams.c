/* Reads `teams` and `each_user`. */
#include <string.h>

#include "base/quantity.h"
#include "policy/setting.h"
#include "policy/words.h"

enum {
    MOST_WEIGHT = 1000000,
    MOST_TEAMS = 10000,
};

static const char TIMES[] = " *(?:[xX]|×) *";
static const char SOME_GPUS[] = "a number of GPUs, or one for each model as in {H100: 8}";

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

static bool read_guarantee(const Setting *setting, GError **error)
{
    return setting_read_per_model(setting, SOME_GPUS, parse_guarantee, error);
}

static bool parse_gpus(const char *text, PolicyAmount *amount, GError **error)
{
    return quantity_parse_milli(text, MOST_GPUS, &amount->gpu_milli, error);
}

bool setting_read_gpus(const Setting *setting, GError **error)
{
    return setting_read_per_model(setting, SOME_GPUS, parse_gpus, error);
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

static const Key TEAM_KEYS[] = {
    {"guarantee", read_guarantee, offsetof(PolicyTeam, guarantee)},
    {"parent", setting_read_team, offsetof(PolicyTeam, parent)},
    {"limit", setting_read_gpus, offsetof(PolicyTeam, limit)},
    {"lend_limit", setting_read_gpus, offsetof(PolicyTeam, lend_limit)},
    {"user_limit", setting_read_gpus, offsetof(PolicyTeam, user_limit)},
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
bool setting_read_teams(const Setting *setting, GError **error)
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
bool setting_read_each_user(const Setting *setting, GError **error)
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
