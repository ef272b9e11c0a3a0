#include "service/routes.h"

#include <inttypes.h>

#include "service/job_view.h"
#include "service/status_view.h"

enum {
    JOBS_PER_PAGE = 500
};

/* Like every answer it follows a turn, which shows that the loop and the ledger work. */
static json_t *show_health(void *context G_GNUC_UNUSED, const Call *call G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    return json_pack("{ss}", "status", "ok");
}

static json_t *show_status(void *context G_GNUC_UNUSED, const Call *call,
                           GError **error G_GNUC_UNUSED)
{
    return status_view(call->service);
}

static json_t *list_jobs(void *context G_GNUC_UNUSED, const Call *call, GError **error)
{
    g_autofree char *all = http_parameter(call->request, "all");
    bool ended_too = g_strcmp0(all, "true") == 0;
    if (all && !ended_too && !g_str_equal(all, "false")) {
        error_set(error, ERROR_INPUT, "all: '%.40s' is neither true nor false", all);
        return NULL;
    }
    JobId after = 0;
    if (!api_read_number(call, "after", &after, error))
        return NULL;
    g_autoptr(GPtrArray) records =
        ledger_jobs(service_ledger(call->service), ended_too, after, JOBS_PER_PAGE, error);
    if (!records)
        return NULL;
    json_t *jobs = json_array();
    for (guint i = 0; i < records->len; i++)
        json_array_append_new(jobs, job_view(call->service, &call->caller, records->pdata[i]));
    return jobs;
}

json_t *routes_show_job(void *context G_GNUC_UNUSED, const Call *call, GError **error)
{
    return job_view_in_full(call->service, &call->caller, call->job, error);
}

static void count_event(void *count, const Event *event G_GNUC_UNUSED)
{
    ++*(int64_t *)count;
}

static bool await_news(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    int64_t seen = 0;
    int64_t count = 0;
    if (!api_read_number(call, "events_seen", &seen, error) ||
        !ledger_each_event(service_ledger(call->service), call->job, count_event, &count, error))
        return false;
    call->await_change = service_job(call->service, call->job) && seen >= count;
    return true;
}

static bool cancel_job(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = ledger_job(service_ledger(call->service), call->job, error);
    if (!record || !access_check(&call->caller, record, "cancel", error))
        return false;
    if (record->state == STATE_CANCELLED)
        return true;
    if (record_has_ended(record))
        return error_set(error, ERROR_INPUT, "job %" PRId64 " has already %s; nothing is cancelled",
                         record->id, record_state_name(record->state));
    g_autofree char *why = g_strconcat("by ", call->caller.user, NULL);
    service_cancel(call->service, call->job, why);
    return true;
}

const Route ROUTES_FOR_ANYONE[] = {
    {"GET", "/healthz", NULL, show_health},
    {"GET", "/readyz", NULL, show_health},
    {0},
};

const Route ROUTES_FOR_USERS[] = {
    {"GET", "/api/v1/status", NULL, show_status},
    {"GET", "/api/v1/jobs", NULL, list_jobs},
    {"GET", "/api/v1/jobs/{id}", await_news, routes_show_job},
    {"POST", "/api/v1/jobs/{id}/cancel", cancel_job, routes_show_job},
    {0},
};
