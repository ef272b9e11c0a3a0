#include "service/webhook_terms.h"

#include "input/file.h"
#include "service/notice.h"

static char *read_secret(const PolicyWebhook *webhook, GError **error)
{
    if (webhook->url_env && g_getenv(webhook->url_env))
        return g_strdup(g_getenv(webhook->url_env));
    if (webhook->url_env)
        error_set(error, ERROR_INPUT, "the service has no variable %s", webhook->url_env);
    else if (!g_file_test(webhook->url_file, G_FILE_TEST_IS_REGULAR)) /* a pipe would block */
        error_set(error, ERROR_INPUT, "there is no file at its url_file");
    else
        return file_read_text(webhook->url_file, 1, error);
    return NULL;
}

char *webhook_address(const PolicyWebhook *webhook, GError **error)
{
    g_autofree char *url = read_secret(webhook, error);
    if (!url || g_regex_match_simple("^https?://[!-~]{1,4096}\\z", g_strstrip(url), G_REGEX_RAW, 0))
        return g_steal_pointer(&url);
    error_set(error, ERROR_INPUT, "%s must hold one http:// or https:// address, and nothing else",
              webhook->url_env ? webhook->url_env : webhook->url_file);
    return NULL;
}

static bool covers_team(const PolicyWebhook *webhook, const Policy *policy, const char *name)
{
    TeamId team = name ? policy_find_team(policy, name, NULL) : NO_ID;
    for (; team != NO_ID; team = policy_team(policy, team)->parent)
        if (g_strv_contains((const char **)webhook->teams, policy_team(policy, team)->name))
            return true;
    return false;
}

static bool has(GStrv names, const char *name)
{
    return name && g_strv_contains((const char **)names, name);
}

bool webhook_wants(const PolicyWebhook *webhook, const Policy *policy, const AuditRecord *record)
{
    return has(webhook->topics, notice_topic(record)) &&
           (!webhook->users || has(webhook->users, record->user)) &&
           (!webhook->teams || covers_team(webhook, policy, record->team));
}

char *webhook_body(const PolicyWebhook *webhook, const AuditRecord *record)
{
    g_autoptr(json_t) body = webhook->is_slack ? notice_slack(record) : notice_json(record);
    return json_dumps(body, JSON_OUTPUT_FLAGS | JSON_COMPACT);
}
