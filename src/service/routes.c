#include "service/routes.h"

#include <inttypes.h>

#include "ledger/audit.h"
#include "service/address.h"
#include "service/audit_routes.h"
#include "service/calendar_routes.h"
#include "service/description.h"
#include "service/event_routes.h"
#include "service/history_route.h"
#include "service/inventory_route.h"
#include "service/job_view.h"
#include "service/list_route.h"
#include "service/log.h"
#include "service/map_route.h"
#include "service/metrics.h"
#include "service/policy_diff.h"
#include "service/policy_route.h"
#include "service/room_route.h"
#include "service/search_route.h"
#include "service/sign_in.h"
#include "service/sign_in_routes.h"
#include "service/status_view.h"
#include "service/usage_route.h"
#include "service/why.h"

/* Like every answer it follows a turn, which shows that the loop and the ledger work. */
json_t *routes_show_health(void *context G_GNUC_UNUSED, Call *call G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    return json_pack("{ss}", "status", "ok");
}

static json_t *show_status(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    bool with_gpus = true;
    if (!address_read_flag(call, "gpus", &with_gpus, error))
        return NULL;
    json_t *status = with_gpus ? status_view(call->service, &call->caller)
                               : status_view_in_brief(call->service, &call->caller);
    json_object_set_new(status, "backend", json_string(call->backend));
    return status;
}

Record *routes_find_job(const Call *call, GError **error)
{
    return access_find_job(&call->caller, service_ledger(call->service), call->job, error);
}

json_t *routes_show_job(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return job_view_in_full(call->service, &call->caller, call->job, error);
}

/* Whoever awaits news of a job must hear of its start at once. */
static json_t *show_job_with_estimate(void *context, Call *call, GError **error)
{
    if (!job_view_is_ready(call->service, &call->caller, service_job(call->service, call->job)) &&
        !call->await_change)
        return NULL;
    return routes_show_job(context, call, error);
}

static void count_event(void *count, const Event *event G_GNUC_UNUSED)
{
    ++*(int64_t *)count;
}

static bool await_news(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    int64_t seen = 0;
    int64_t count = 0;
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !address_read_number(call, "events_seen", &seen, error) ||
        !ledger_each_event(service_ledger(call->service), call->job, count_event, &count, error))
        return false;
    call->await_change = service_job(call->service, call->job) && seen >= count;
    return true;
}

static bool cancel_job(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !access_check(&call->caller, record, "cancel", error))
        return false;
    if (record->unmanaged && !record_has_ended(record))
        return error_set(error, ERROR_INPUT,
                         "job %" PRId64
                         " belongs to another scheduler, so gpuaas leaves it alone; delete its pod",
                         record->id);
    if (record->state == STATE_CANCELLED)
        return true;
    if (record_has_ended(record))
        return error_set(error, ERROR_INPUT, "job %" PRId64 " has already %s; nothing is cancelled",
                         record->id, record_state_name(record->state));
    g_autofree char *why = g_strconcat("by ", call->caller.user, NULL);
    audit_set_actor(service_ledger(call->service), call->caller.user);
    service_cancel(call->service, call->job, why);
    audit_set_actor(service_ledger(call->service), NULL);
    return true;
}

static bool set_paused(const Call *call, bool paused, GError **error)
{
    const char *verb = paused ? "pause preemption" : "resume preemption";
    if (!access_check_admin(&call->caller, verb, error))
        return false;
    log_line("%s asks to %s", call->caller.user, verb);
    audit_set_actor(service_ledger(call->service), call->caller.user);
    service_set_paused(call->service, paused);
    audit_set_actor(service_ledger(call->service), NULL);
    return true;
}

static bool pause_preemption(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return set_paused(call, true, error);
}

static bool resume_preemption(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return set_paused(call, false, error);
}

static json_t *show_pause(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    return json_pack("{sb}", "paused", service_is_paused(call->service));
}

static bool reload_policy(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    if (!access_check_admin(&call->caller, "reload the policy", error))
        return false;
    log_line("%s asks to reload the policy", call->caller.user);
    audit_set_actor(service_ledger(call->service), call->caller.user);
    call->draft = service_reload(call->service, error);
    audit_set_actor(service_ledger(call->service), NULL);
    return call->draft != NULL;
}

static json_t *show_draft(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    return json_incref(call->draft);
}

static bool check_may_diff(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return access_check_admin(&call->caller, "try a policy on the running jobs", error);
}

static Policy *read_proposal(const Call *call, GError **error)
{
    g_autoptr(json_t) body = http_body(call->request, error);
    const char *text = NULL;
    const char *name = "policy";
    if (!body)
        return NULL;
    if (json_unpack(body, "{ss s?s !}", "text", &text, "name", &name) == 0)
        return policy_parse(name, text, error);
    error_set(error, ERROR_INPUT,
              "send the policy as the string 'text', perhaps with a 'name' for messages, and "
              "nothing else");
    return NULL;
}

/* An answer follows a turn, so what the present policy has yet to do isn't put down to the new. */
static json_t *show_diff(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Policy *policy = read_proposal(call, error);
    return policy ? policy_diff(call->service, policy) : NULL;
}

const Route ROUTES_FOR_ANYONE[] = {
    {"GET", "/api/v1/openapi.yaml", NULL, description_show},
    {"GET", ROUTES_LIVENESS_PATH, NULL, routes_show_health, ROUTE_ANY_PARAMETERS},
    {"GET", "/readyz", NULL, routes_show_health, ROUTE_ANY_PARAMETERS},
    {"GET", "/metrics", NULL, metrics_show, ROUTE_ANY_PARAMETERS},
    {0},
};

const Route ROUTES_FOR_USERS[] = {
    {"GET", SIGN_IN_PATH, NULL, sign_in_routes_show, ROUTE_ANY_PARAMETERS},
    {"POST", SIGN_IN_PATH, NULL, sign_in_routes_begin, ROUTE_ANY_PARAMETERS},
    {"POST", SIGN_IN_PATH "/link", NULL, sign_in_routes_make_link, ROUTE_ANY_PARAMETERS},
    {"POST", SIGN_IN_PATH "/end", NULL, sign_in_routes_end, ROUTE_ANY_PARAMETERS},
    {"GET", "/api/v1/status", NULL, show_status, "gpus"},
    {"GET", "/api/v1/room", NULL, room_route_show, "team, class"},
    {"GET", "/api/v1/jobs", list_route_begin, list_route_continue, "all, after"},
    {"GET", "/api/v1/jobs/search", search_route_begin, search_route_continue,
     "q, state, team, user, before, limit"},
    {"GET", "/api/v1/jobs/{id}", await_news, show_job_with_estimate, "events_seen"},
    {"GET", "/api/v1/jobs/{id}/why", NULL, why_show},
    {"POST", "/api/v1/jobs/{id}/cancel", cancel_job, routes_show_job},
    {"GET", "/api/v1/events", event_routes_start_page, event_routes_show_page, "after, wait"},
    {"GET", "/api/v1/events/stream", event_routes_start_stream, event_routes_continue_stream,
     "after"},
    {"GET", "/api/v1/inventory", NULL, inventory_route_list},
    {"GET", "/api/v1/map", NULL, map_route_show},
    {"GET", "/api/v1/usage", usage_route_begin, usage_route_continue,
     "by, team, user, model, period, from, until, format"},
    {"GET", "/api/v1/history", NULL, history_route_show_page,
     "period, from, until, from_ms, until_ms, after_job, after_change"},
    {"GET", "/api/v1/audit", NULL, audit_routes_list,
     "kind, team, user, job, period, from, until, order, limit, after"},
    {"GET", "/api/v1/audit/verify", NULL, audit_routes_verify, "head, after"},
    {"GET", "/api/v1/bookings", NULL, calendar_list_bookings, "past"},
    {"POST", "/api/v1/bookings", calendar_book, show_draft},
    {"POST", "/api/v1/bookings/{id}/cancel", calendar_unbook, show_draft},
    {"GET", "/api/v1/drains", NULL, calendar_list_drains, "past"},
    {"POST", "/api/v1/drains", calendar_drain, show_draft},
    {"POST", "/api/v1/drains/cancel", calendar_undrain, show_draft},
    {"POST", "/api/v1/pause", pause_preemption, show_pause},
    {"POST", "/api/v1/resume", resume_preemption, show_pause},
    {"GET", "/api/v1/policy", NULL, policy_route_show},
    {"POST", "/api/v1/policy/reload", reload_policy, show_draft},
    {"POST", "/api/v1/policy/diff", check_may_diff, show_diff},
    {0},
};
