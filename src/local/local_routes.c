#include "local/local_routes.h"

#include <inttypes.h>
#include <string.h>

#include "local/accounts.h"
#include "local/adoption.h"
#include "local/batch_routes.h"
#include "local/bytes.h"
#include "local/handle.h"
#include "local/job_log.h"
#include "local/launch.h"
#include "local/process_job.h"
#include "local/session_extension.h"
#include "local/session_request.h"
#include "local/sweep_routes.h"
#include "service/address.h"
#include "service/description.h"
#include "service/routes.h"
#include "service/submission.h"
#include "service/why.h"

enum {
    MOST_COMMAND_LETTERS = 4096
};

/* The process that connected may have gone since, and its pid now be someone else's. */
static bool find_calling_process(const Call *call, ProcessFacts *facts, GError **error)
{
    uid_t uid = 0;
    if (process_look_up(call->peer.pid, facts) && process_real_uid(call->peer.pid, &uid) &&
        uid == call->peer.uid && !process_is_gone(facts->id))
        return true;
    return error_set(error, ERROR_DENIED,
                     "the service cannot see the calling process, so it could not stop the job; "
                     "use 'gpuaas submit'");
}

/* For lists, which must stay small whatever was submitted. */
static char *shorten(const char *line)
{
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    if (g_utf8_strlen(valid, -1) <= MOST_COMMAND_LETTERS)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, MOST_COMMAND_LETTERS) = '\0';
    return g_strconcat(valid, "…", NULL);
}

Record *local_routes_read_record(const Call *call, json_t *body, GError **error)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    SessionRequest session;
    if (!session_request_take(body, &session, error))
        return NULL;
    g_autoptr(Record) record =
        submission_read(body, LAUNCH_FIELDS, &call->caller, scheduler_catalog(scheduler),
                        accounts_is_member, error);
    return record && session_request_apply(session, scheduler, service_roster(call->service),
                                           record, error)
               ? g_steal_pointer(&record)
               : NULL;
}

static json_t *show_dry_run(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(json_t) body = http_body(call->request, error);
    g_autoptr(Record) record = body ? local_routes_read_record(call, body, error) : NULL;
    return record ? why_show_dry_run(call, record, error) : NULL;
}

/* Takes the record over. */
static JobId enter(const Local *local, const Call *call, Record *record, const char *launch,
                   GError **error)
{
    int64_t bytes = launch ? (int64_t)strlen(launch) : 0;
    if (!intake_check_jobs(local->intake, &call->caller, record, 1, bytes, error)) {
        record_destroy(record);
        return NO_ID;
    }
    JobId id = service_submit(call->service, record, launch, error);
    if (id != NO_ID)
        intake_count_job(local->intake, service_job(call->service, id));
    return id;
}

JobId local_routes_submit(const Local *local, const Call *call, json_t *body, Origin origin,
                          GError **error)
{
    const HttpPeer *peer = &call->peer;
    g_autoptr(Record) record = local_routes_read_record(call, body, error);
    if (record && record->reservation) {
        record->handle = handle_to_text((Handle){.uid = peer->uid}, NULL);
        return enter(local, call, g_steal_pointer(&record), NULL, error);
    }
    g_autoptr(Launch) launch =
        record ? launch_read(body, peer->uid, peer->gid, peer->groups, error) : NULL;
    ProcessFacts client = {0};
    if (!launch || (record->attached && !find_calling_process(call, &client, error)))
        return NO_ID;

    record->batch.sweep = origin.sweep;
    record->batch.rerun_of = origin.rerun_of;
    g_autofree char *line = launch_command_line(launch);
    record->command = shorten(line);
    record->handle = handle_to_text((Handle){.uid = peer->uid, .client = client.id}, NULL);
    g_autofree char *stored = record->attached ? NULL : launch_to_text(launch);
    JobId id = enter(local, call, g_steal_pointer(&record), stored, error);
    if (id != NO_ID && stored)
        batch_routes_keep_request(call, id, body);
    return id;
}

static bool check_fence(const Local *local, const Call *call, const json_t *body, GError **error)
{
    if (!session_request_is_reservation(body))
        return true;
    JobId around = enforcer_denies_devices(local->enforcer)
                       ? process_job_find(call->service, call->peer.pid)
                       : NO_ID;
    if (around != NO_ID)
        return error_set(error, ERROR_INPUT,
                         "this is inside job %" PRId64 ", which can open only its own GPUs; "
                         "reserve from another terminal, or use 'gpuaas run'",
                         around);
    return !enforcer_fences(local->enforcer, call->peer.pid) ||
           error_set(error, ERROR_INPUT,
                     "only jobs can open a GPU from this login, so a reservation would be of no "
                     "use; use 'gpuaas shell', and start your notebook there");
}

static bool submit(void *local, Call *call, GError **error)
{
    g_autoptr(json_t) body = http_body(call->request, error);
    if (!body || !check_fence(local, call, body, error))
        return false;
    call->job = local_routes_submit(local, call, body, (Origin){NO_ID, NO_ID}, error);
    return call->job != NO_ID;
}

static bool adopt_process(void *context, Call *call, GError **error)
{
    const Local *local = context;
    return adoption_adopt(call, local->intake, monitor_gpus(local->monitor), error);
}

/* Being too early or too late is no error: the answer then has no terms. */
static bool adopt_supervisor(void *context, Call *call, GError **error)
{
    const Local *local = context;
    const Record *record = service_job(call->service, call->job);
    ProcessFacts caller;
    if (!record)
        return true;
    if (!find_calling_process(call, &caller, error))
        return false;
    Handle handle = handle_from_text(record->handle);
    if (!record->attached || call->peer.uid != handle.uid || caller.parent != handle.client.pid)
        return error_set(error, ERROR_DENIED,
                         "only a child of the process that submitted job %" PRId64
                         " as attached may supervise it",
                         record->id);
    if (record->state != STATE_RUNNING || runner_supervisor(local->runner, record->id, 0).pid)
        return true;
    return runner_adopt(local->runner, record, caller.id, error);
}

static json_t *show_terms(void *context, Call *call, GError **error G_GNUC_UNUSED)
{
    const Local *local = context;
    const Record *record = service_job(call->service, call->job);
    bool adopted = record && runner_supervisor(local->runner, record->id, 0).pid == call->peer.pid;
    return json_pack("{so}", "terms",
                     adopted ? runner_terms(local->runner, record, 0) : json_null());
}

static bool check_log_access(void *context, Call *call, GError **error)
{
    const Local *local = context;
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !access_check_log(&call->caller, record, error))
        return false;
    call->job = record_whole_job(record);
    if (record->reservation)
        return error_set(error, ERROR_INPUT, "job %" PRId64 " is a reservation, so it has no log",
                         record->id);
    if (!record->attached && record_has_ended(record) && !job_log_exists(local->state, call->job))
        return error_set(error, ERROR_NOT_FOUND,
                         "job %" PRId64 " has no log any more; a user's oldest logs are deleted, "
                         "so keep what matters in a file of your own",
                         record->id);
    return !record->attached ||
           error_set(error, ERROR_INPUT,
                     "job %" PRId64 " has no log: 'gpuaas run' leaves the output in its terminal, "
                     "and 'gpuaas submit' keeps it",
                     record->id);
}

static json_t *show_log(void *context, Call *call, GError **error)
{
    const Local *local = context;
    int64_t offset = 0;
    int64_t size = 0;
    if (!address_read_number(call, "offset", &offset, error))
        return NULL;
    g_autoptr(GString) piece = job_log_read(local->state, call->job, &offset, &size, error);
    if (!piece)
        return NULL;
    return json_pack("{so sI sI}", "data", bytes_to_json(piece->str, piece->len), "next_offset",
                     (json_int_t)offset, "size", (json_int_t)size);
}

static json_t *list_routes(void *context, Call *call, GError **error);

static const Route ROUTES[] = {
    {"GET", "/api/v1", NULL, list_routes},
    {"POST", "/api/v1/jobs", submit, routes_show_job},
    {"POST", "/api/v1/adoptions", adopt_process, routes_show_job},
    {"POST", "/api/v1/jobs/dry-run", NULL, show_dry_run},
    {"POST", "/api/v1/jobs/{id}/supervisor", adopt_supervisor, show_terms},
    {"POST", "/api/v1/jobs/{id}/extend", session_extend, routes_show_job},
    {"GET", "/api/v1/jobs/{id}/log", check_log_access, show_log, "offset"},
    {"POST", "/api/v1/jobs/{id}/hold", batch_routes_hold, routes_show_job},
    {"POST", "/api/v1/jobs/{id}/release", batch_routes_release, routes_show_job},
    {"POST", "/api/v1/jobs/{id}/priority", batch_routes_set_priority, routes_show_job},
    {"POST", "/api/v1/jobs/{id}/checkpoint", batch_routes_checkpoint, routes_show_job},
    {"POST", "/api/v1/jobs/{id}/rerun", batch_routes_rerun, routes_show_job},
    {"POST", "/api/v1/sweeps", sweep_routes_submit, sweep_routes_show},
    {"GET", "/api/v1/sweeps/{id}", NULL, sweep_routes_show},
    {"POST", "/api/v1/sweeps/{id}/cancel", sweep_routes_cancel, sweep_routes_show},
    {0},
};

static json_t *list_routes(void *context G_GNUC_UNUSED, Call *call G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    return description_list_routes(ROUTES);
}

static void look_up_account(void *context)
{
    Call *call = context;
    accounts_identify(&call->peer, &call->caller, &call->error);
}

static void resume(void *call)
{
    api_resume(call);
}

static void identify(void *context, Call *call)
{
    const Local *local = context;
    call->caller = (Caller){.service = call->service, .is_member = accounts_is_member};
    if (http_peer(call->request, &call->peer, &call->error))
        workers_run(local->workers, look_up_account, resume, call);
    else
        api_resume(call);
}

static void look_up_again(void *context)
{
    Call *call = context;
    accounts_recognise(&call->caller, &call->error);
}

static void recognise(void *context, Call *call, json_t *identity)
{
    const Local *local = context;
    call->caller = (Caller){.service = call->service,
                            .is_member = accounts_is_member,
                            .identity = json_deep_copy(identity)};
    workers_run(local->workers, look_up_again, resume, call);
}

/* Nothing keeps a user from ending work, or from beginning what has been granted. */
static bool admit(void *context, const Route *route, Call *call, GError **error)
{
    const Local *local = context;
    bool is_free = g_str_equal(route->method, "GET") || !route->act ||
                   route->act == adopt_supervisor || route->act == batch_routes_release ||
                   g_str_has_suffix(route->path, "/cancel");
    return is_free || intake_take_change(local->intake, &call->caller, error);
}

ApiBackend local_routes_backend(Local *local)
{
    return (ApiBackend){"server",         identify,         .admit = admit,
                        .routes = ROUTES, .context = local, .recognise = recognise};
}
