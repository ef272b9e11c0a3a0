#include "service/notice.h"

#include <string.h>

const char *notice_topic(const AuditRecord *record)
{
    if (g_str_has_prefix(record->kind, "job."))
        return record->kind + strlen("job.");
    return g_str_has_prefix(record->kind, "budget.") ? "budget" : NULL;
}

/* Of the details it has only what is surely the job's own. */
json_t *notice_json(const AuditRecord *record)
{
    g_autoptr(json_t) details = json_loads(record->details, 0, NULL);
    return json_pack("{sI so ss so so so so sO? sO? so}", "id", (json_int_t)record->seq, "at",
                     json_seconds(record->at), "event", notice_topic(record), "reason",
                     json_text(record->reason), "team", json_text(record->team), "user",
                     json_text(record->user), "job",
                     record->job ? json_integer(record->job) : json_null(), "name",
                     json_object_get(details, "name"), "namespace",
                     json_object_get(details, "namespace"), "message", json_text(record->message));
}

/* These three are all that Slack needs escaped, and all that it unescapes. */
static void escape_for_slack(GString *text)
{
    g_string_replace(text, "&", "&amp;", 0);
    g_string_replace(text, "<", "&lt;", 0);
    g_string_replace(text, ">", "&gt;", 0);
}

json_t *notice_slack(const AuditRecord *record)
{
    g_autoptr(json_t) details = json_loads(record->details, 0, NULL);
    const char *name = json_string_value(json_object_get(details, "name"));
    g_autoptr(GString) text = g_string_new(NULL);
    if (name)
        g_string_append_printf(text, "%s ", name);
    if (record->user)
        g_string_append_printf(text, "(%s, %s): ", record->user, record->team);
    g_string_append(text, record->message);
    escape_for_slack(text);
    return json_pack("{so sb sb sb}", "text", json_text(text->str), "mrkdwn", false, "unfurl_links",
                     false, "unfurl_media", false);
}
