/* Reads `webhooks`. An address is a secret, and a policy is not: it is kept in ConfigMaps, in
 * version control and in the audit log. So it only says where to find one, and no error here quotes
 * what might be an address. */
#include "base/text.h"
#include "policy/setting.h"

enum {
    MOST_WEBHOOKS = 500
};

static const char *const TOPICS[] = {"started",  "preempted", "idle",     "expiring",
                                     "budget",   "submitted", "promoted", "demoted",
                                     "requeued", "ended",     "extended", NULL};
static const char *const DEFAULT_TOPICS[] = {"started",  "preempted", "idle",
                                             "expiring", "budget",    NULL};

static bool read_matching(const Setting *setting, const char *pattern, const char *what,
                          GError **error)
{
    if (!setting_expect(setting, VALUE_TEXT, what, error))
        return false;
    if (!g_regex_match_simple(pattern, setting->value->text, 0, 0))
        return value_fail(setting->value, error, "%s must be %s", setting->key, what);
    *(char **)setting->field = g_strdup(setting->value->text);
    return true;
}

static bool read_file(const Setting *setting, GError **error)
{
    return read_matching(setting, "^/.", "the absolute path of a file that holds the address",
                         error);
}

static bool read_variable(const Setting *setting, GError **error)
{
    return read_matching(setting, "^[A-Za-z_][A-Za-z0-9_]*\\z",
                         "the name of an environment variable that holds the address", error);
}

static bool read_format(const Setting *setting, GError **error)
{
    return setting_read_either(setting, "json", "slack", error);
}

static bool read_filter(const Setting *setting, GError **error)
{
    return setting_read_names(setting, error) &&
           (**(GStrv *)setting->field ||
            value_fail(setting->value, error, "%s is empty; name some, or leave it out",
                       setting->key));
}

static bool read_teams(const Setting *setting, GError **error)
{
    if (!read_filter(setting, error))
        return false;
    for (char **name = *(GStrv *)setting->field; *name; name++)
        if (policy_find_team(setting->policy, *name, error) == NO_ID)
            return setting_blame(setting, error);
    return true;
}

static bool read_topics(const Setting *setting, GError **error)
{
    if (!read_filter(setting, error))
        return false;
    for (char **name = *(GStrv *)setting->field; *name; name++) {
        g_autofree char *suggestion = text_suggest(*name, TOPICS);
        if (!g_strv_contains(TOPICS, *name))
            return value_fail(setting->value, error, "there is no event '%.40s'; %s", *name,
                              suggestion);
    }
    return true;
}

static bool read_patience(const Setting *setting, GError **error)
{
    const Millis *span = setting->field;
    return setting_read_span(setting, error) &&
           ((*span >= SECOND_MS && *span <= 7 * DAY_MS) ||
            value_fail(setting->value, error, "%s must be from 1s to 7d", setting->key));
}

static bool read_webhook(Policy *policy, const Entry *entry, GError **error)
{
    static const Key KEYS[] = {
        {"url_file", read_file, offsetof(PolicyWebhook, url_file)},
        {"url_env", read_variable, offsetof(PolicyWebhook, url_env)},
        {"format", read_format, offsetof(PolicyWebhook, is_slack)},
        {"teams", read_teams, offsetof(PolicyWebhook, teams)},
        {"users", read_filter, offsetof(PolicyWebhook, users)},
        {"events", read_topics, offsetof(PolicyWebhook, topics)},
        {"give_up_after", read_patience, offsetof(PolicyWebhook, give_up_after)},
        {NULL},
    };
    if (!g_regex_match_simple("^[\\w.-]{1,63}\\z", entry->key->text, 0, 0))
        return value_fail(entry->key, error,
                          "a webhook needs a name of up to 63 letters, digits, '.', '_' and '-'");
    g_autofree char *what = g_strdup_printf("webhook '%s'", entry->key->text);
    if (entry->value->kind != VALUE_MAP || value_get(entry->value, "url"))
        return value_fail(entry->key, error,
                          "%s must say where its address is, which is a secret and so not for the "
                          "policy: {url_file: /etc/gpuaas/hook} or {url_env: VARIABLE}",
                          what);
    PolicyWebhook blank = {g_strdup(entry->key->text), .topics = g_strdupv((char **)DEFAULT_TOPICS),
                           .give_up_after = HOUR_MS};
    g_array_append_val(policy->webhooks, blank);
    PolicyWebhook *webhook = policy_webhook(policy, policy->webhooks->len - 1);
    return setting_read_section(&(Setting){policy, what, entry->value, webhook}, KEYS, error) &&
           (!webhook->url_file != !webhook->url_env ||
            value_fail(entry->key, error, "%s needs one of url_file and url_env", what));
}

bool setting_read_webhooks(const Setting *setting, GError **error)
{
    const Value *map = setting->value;
    if (map->kind != VALUE_MAP && map->kind != VALUE_EMPTY)
        return value_fail(map, error,
                          "webhooks must be a map such as {chat: {url_file: /etc/gpuaas/hook}}");
    if (map->count > MOST_WEBHOOKS)
        return value_fail(map, error, "a policy can have at most %d webhooks", MOST_WEBHOOKS);
    for (size_t i = 0; i < map->count; i++)
        if (!read_webhook(setting->policy, &map->entries[i], error))
            return false;
    return true;
}
