#include "local/sweep_routes.h"

#include <inttypes.h>

#include "ledger/audit.h"
#include "ledger/batch.h"
#include "local/bytes.h"
#include "local/local_routes.h"
#include "service/job_view.h"
#include "service/request.h"
#include "service/routes.h"

/* A sweep is taken in one turn, which must not hold up the scheduler. */
enum {
    MOST_PROCESSES = 10000,
    MOST_DEPENDENCIES = 20000,
    MOST_SHARED_MIB = 64,
};

static bool check_commands(const json_t *commands, GError **error)
{
    size_t count = json_array_size(commands);
    if (!count || count > MOST_SWEEP_COMMANDS)
        return error_set(error, ERROR_INPUT, "a sweep has from 1 to %d commands, and this has %zu",
                         MOST_SWEEP_COMMANDS, count);
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) words = bytes_list_from_json(json_array_get(commands, i));
        if (!words || !words[0])
            return error_set(error, ERROR_INPUT,
                             "command %zu of the sweep: give a list of one or more strings", i + 1);
    }
    return true;
}

static bool check_total(size_t total, size_t most, const char *what, GError **error)
{
    return total <= most || error_set(error, ERROR_INPUT,
                                      "the sweep's jobs would have %zu %s in all, and the most is "
                                      "%zu; split it",
                                      total, what, most);
}

static bool check_shared(const Local *local, const Call *call, json_t *shared,
                         const json_t *commands, GError **error)
{
    size_t count = json_array_size(commands);
    if (!json_is_object(shared) || json_object_get(shared, "command"))
        return error_set(error, ERROR_INPUT, "each: give an object, with no 'command'");
    g_autoptr(Record) each = local_routes_read_record(call, shared, error);
    if (!each)
        return false;
    if (each->attached || each->interactive)
        return error_set(error, ERROR_INPUT,
                         "a sweep runs in the background, with no terminal or session");
    size_t bytes = json_dumpb(shared, NULL, 0, JSON_COMPACT);
    size_t own_bytes = json_dumpb(commands, NULL, 0, JSON_COMPACT) / MAX(count, 1);
    return check_total(count * (size_t)each->range.most, MOST_PROCESSES, "replicas", error) &&
           check_total(count * (each->batch.after ? each->batch.after->len : 0), MOST_DEPENDENCIES,
                       "jobs to follow", error) &&
           check_total(count * bytes >> 20, MOST_SHARED_MIB, "MiB of environment", error) &&
           intake_check_jobs(local->intake, &call->caller, each, (int64_t)count,
                             (int64_t)(bytes + own_bytes), error);
}

/* In one turn, so that none starts on the GPUs of another. */
static void cancel_all(const Call *call, JobId sweep, const char *why)
{
    Ledger *ledger = service_ledger(call->service);
    g_autoptr(GArray) ids = ledger_list_sweep(ledger, sweep);
    audit_set_actor(ledger, call->caller.user);
    for (guint i = 0; i < ids->len; i++)
        if (service_job(call->service, g_array_index(ids, JobId, i)))
            service_cancel(call->service, g_array_index(ids, JobId, i), why);
    audit_set_actor(ledger, NULL);
}

bool sweep_routes_submit(void *context, Call *call, GError **error)
{
    static const char *const fields[] = {"commands", "each", NULL};
    g_autoptr(json_t) body = http_body(call->request, error);
    if (!body || !request_read(body, (const char *[]){NULL}, fields, NULL, NULL, error))
        return false;
    const json_t *commands = json_object_get(body, "commands");
    json_t *given = json_object_get(body, "each");
    g_autoptr(json_t) each = given ? json_incref(given) : json_object();
    if (!check_commands(commands, error) || !check_shared(context, call, each, commands, error))
        return false;
    call->job = ledger_last_id(service_ledger(call->service)) + 1;
    for (size_t i = 0; i < json_array_size(commands); i++) {
        json_object_set(each, "command", json_array_get(commands, i));
        if (local_routes_submit(context, call, each, (Origin){call->job, NO_ID}, error) == NO_ID) {
            /* They all ask for the same, so it is the first that fails if any does. */
            cancel_all(call, call->job, "because the rest of its sweep was refused");
            return false;
        }
    }
    return true;
}

/* All jobs of a sweep have one user and one team, so the rights to one are those to all. */
static Record *find_member(const Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || record->batch.sweep != NO_ID)
        return g_steal_pointer(&record);
    error_set(error, ERROR_NOT_FOUND, "job %" PRId64 " is not part of a sweep", record->id);
    return NULL;
}

bool sweep_routes_cancel(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) member = find_member(call, error);
    if (!member || !access_check(&call->caller, member, "cancel", error))
        return false;
    g_autofree char *why = g_strconcat("with its sweep by ", call->caller.user, NULL);
    cancel_all(call, member->batch.sweep, why);
    return true;
}

json_t *sweep_routes_show(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) member = find_member(call, error);
    if (!member)
        return NULL;
    Ledger *ledger = service_ledger(call->service);
    g_autoptr(GArray) ids = ledger_list_sweep(ledger, member->batch.sweep);
    g_autoptr(json_t) jobs = json_array();
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Record) record = ledger_job(ledger, g_array_index(ids, JobId, i), error);
        if (!record)
            return NULL;
        json_array_append_new(jobs, job_view(call->service, &call->caller, record));
    }
    return json_pack("{sI sO}", "id", (json_int_t)member->batch.sweep, "jobs", jobs);
}
