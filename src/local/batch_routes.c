#include "local/batch_routes.h"

#include <inttypes.h>

#include "ledger/batch.h"
#include "local/local_routes.h"
#include "local/reservation.h"
#include "service/batch_changes.h"
#include "service/clock.h"
#include "service/routes.h"
#include "service/submission.h"

static bool check_is_whole(const Record *record, GError **error)
{
    return record->core == NO_ID ||
           error_set(error, ERROR_INPUT,
                     "%" PRId64 " is only an extra of job %" PRId64 "; give that", record->id,
                     record->core);
}

/* The caller frees it. */
static Record *find_job_to(const char *verb, const Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    return record && access_check(&call->caller, record, verb, error) &&
                   check_is_whole(record, error)
               ? g_steal_pointer(&record)
               : NULL;
}

/* `rule` says what was wanted instead. */
static bool refuse_state(const Record *record, const char *rule, GError **error)
{
    const char *verb = !record_has_ended(record)          ? "is"
                       : record->state == STATE_CANCELLED ? "was"
                                                          : "has";
    return error_set(error, ERROR_INPUT, "job %" PRId64 " %s %s; %s", record->id, verb,
                     record_state_name(record->state), rule);
}

bool batch_routes_hold(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = find_job_to("hold", call, error);
    if (!record)
        return false;
    if (record->state != STATE_WAITING)
        return refuse_state(record, "only a waiting job can be held", error);
    batch_hold(call->service, record->id, call->caller.user);
    return true;
}

bool batch_routes_release(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = find_job_to("release", call, error);
    if (!record)
        return false;
    if (record->state == STATE_WAITING && record->batch.held_by)
        batch_release(call->service, record->id, call->caller.user);
    else if (record->reservation && !record_has_ended(record))
        reservation_release(call->service, service_job(call->service, record->id),
                            call->caller.user);
    else
        return refuse_state(record,
                            record_has_ended(record)
                                ? "there is nothing to release"
                                : "it is not held, and not a reservation; 'gpuaas cancel' ends it",
                            error);
    return true;
}

bool batch_routes_set_priority(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = find_job_to("reprioritise", call, error);
    g_autoptr(json_t) body = record ? http_body(call->request, error) : NULL;
    const Catalog *catalog = scheduler_catalog(service_scheduler(call->service));
    if (!body || !submission_read_priority(body, catalog, record, error))
        return false;
    if (record->state != STATE_WAITING)
        return refuse_state(record, "only a waiting job's priority can be changed", error);
    batch_set_priority(call->service, record->id, record->priority, call->caller.user);
    return true;
}

bool batch_routes_checkpoint(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = find_job_to("report a checkpoint of", call, error);
    if (!record)
        return false;
    if (!record_has_gpus(record))
        return refuse_state(record, "only a running job has work to save", error);
    batch_checkpoint(call->service, record->id, clock_now(), call->caller.user);
    return true;
}

void batch_routes_keep_request(const Call *call, JobId job, const json_t *body)
{
    static const char *const not_repeated[] = {"environment", "after", "regardless", "hold"};
    g_autoptr(json_t) request = json_copy((json_t *)body);
    for (size_t i = 0; i < G_N_ELEMENTS(not_repeated); i++)
        json_object_del(request, not_repeated[i]);
    g_autofree char *text = json_dumps(request, JSON_OUTPUT_FLAGS | JSON_COMPACT);
    ledger_keep_request(service_ledger(call->service), job, text);
}

static json_t *recall_request(const Call *call, const Record *record, GError **error)
{
    g_autofree char *text = ledger_find_request(service_ledger(call->service), record->id);
    json_t *request = text ? json_loads(text, 0, NULL) : NULL;
    if (!request) {
        error_set(error, ERROR_INPUT,
                  "job %" PRId64 " did not come from 'gpuaas submit', so its command is not kept; "
                  "type it again",
                  record->id);
        return NULL;
    }
    /* With no policy, the team follows from the user and there are no priorities. */
    bool has_policy = scheduler_has_policy(service_scheduler(call->service));
    if (has_policy)
        json_object_set_new(request, "team", json_text(record->team));
    json_object_set_new(request, "priority", json_integer(has_policy ? record->priority : 0));
    return request;
}

/* The new job gets the caller's account and environment. With anyone but the owner, that would run
 * one user's command with another's rights and secrets. */
bool batch_routes_rerun(void *context, Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !check_is_whole(record, error))
        return false;
    if (!g_str_equal(record->user, call->caller.user))
        return error_set(error, ERROR_DENIED,
                         "job %" PRId64 " belongs to %s, and only they may rerun it: it would run "
                         "as you, in your environment",
                         record->id, record->user);
    if (!record_has_ended(record))
        return refuse_state(record, "wait for it or cancel it, and then rerun it", error);
    g_autoptr(json_t) changes = http_body(call->request, error);
    g_autoptr(json_t) request = changes ? recall_request(call, record, error) : NULL;
    if (!request)
        return false;
    json_object_update(request, changes);
    call->job = local_routes_submit(context, call, request, (Origin){NO_ID, record->id}, error);
    return call->job != NO_ID;
}
