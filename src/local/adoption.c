#include "local/adoption.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "engine/intake.h"
#include "local/accounts.h"
#include "local/container.h"
#include "local/gpus.h"
#include "local/handle.h"
#include "local/launch.h"
#include "local/process_job.h"
#include "service/clock.h"
#include "service/request.h"
#include "service/submission.h"

enum {
    MOST_ANCESTORS = 4096
};

static const char *const PID_FIELD[] = {"pid", NULL};

/* A submission's other fields are settled by what the process has already. */
static const char *const JOB_FIELDS[] = {"team",       "name",  "class", "priority",
                                         "time_limit", "grace", NULL};

static bool read_pid(void *pid, int field G_GNUC_UNUSED, const char *text, GError **error)
{
    return quantity_parse_integer(text, 1, INT32_MAX, pid, error);
}

static bool find_process(const Call *call, const json_t *body, ProcessId *process, GError **error)
{
    int64_t pid = 0;
    if (!request_read(body, PID_FIELD, JOB_FIELDS, read_pid, &pid, error))
        return false;
    if (!pid)
        return error_set(error, ERROR_INPUT, "pid: give the number of a process");
    ProcessFacts facts;
    uid_t uid = 0;
    if (!process_look_up((pid_t)pid, &facts) || !container_find_owner((pid_t)pid, &uid) ||
        uid != call->peer.uid || process_is_gone(facts.id))
        return error_set(error, ERROR_INPUT, "you have no process %d; only its owner can adopt one",
                         (int)pid);
    JobId job = process_job_find(call->service, (pid_t)pid);
    *process = facts.id;
    return job == NO_ID ||
           error_set(error, ERROR_INPUT, "process %d is part of job %" PRId64 " already", (int)pid,
                     job);
}

static bool is_of_family(pid_t pid, ProcessId head)
{
    ProcessFacts facts;
    for (int i = 0; i < MOST_ANCESTORS && process_look_up(pid, &facts); i++, pid = facts.parent)
        if (process_same(facts.id, head))
            return true;
    return false;
}

static bool is_used_by(const Gpu *gpu, ProcessId head)
{
    for (guint i = 0; i < gpu->processes->len; i++)
        if (is_of_family(g_array_index(gpu->processes, GpuProcess, i).id.pid, head))
            return true;
    return false;
}

static bool check_gpu(const Service *service, const Record *record, const Gpu *gpu, GError **error)
{
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        if (record_holds_gpu(records->pdata[i], gpu->uuid))
            return error_set(error, ERROR_INPUT,
                             "it uses GPU %d, which a job has already; see 'gpuaas status'",
                             gpu->index);
    if (gpu->fault)
        return error_set(error, ERROR_INPUT, "it uses GPU %d, which is out of use: %s", gpu->index,
                         gpu->fault);
    return !record_model(record) || g_str_equal(record_model(record), gpu->model) ||
           error_set(error, ERROR_INPUT, "it uses GPUs of two models, and a job has only one");
}

static bool place(const Service *service, Record *record, const GArray *gpus, ProcessId process,
                  GError **error)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(service));
    record_add_replica(record, inventory_node(inventory, 0)->name);
    record->gpu_milli = 0;
    for (guint i = 0; gpus && i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        if (!is_used_by(gpu, process))
            continue;
        if (!check_gpu(service, record, gpu, error))
            return false;
        record_add_gpu(record, gpu->index, gpu->uuid, gpu->model);
        record->gpu_milli += MILLI;
    }
    record->models = g_strdup(record_model(record));
    return record->gpu_milli ||
           error_set(error, ERROR_INPUT,
                     "neither process %d nor any child of it uses a GPU; see 'gpuaas status'",
                     process.pid);
}

/* A job that could never run is left for the submission to refuse. */
static bool check_terms(const Service *service, const Record *record, GError **error)
{
    const Scheduler *scheduler = service_scheduler(service);
    g_autoptr(Spec) spec = scheduler_spec(scheduler, record, NULL);
    g_autoptr(GArray) cards = g_array_new(FALSE, FALSE, sizeof(int32_t));
    const GArray *own = g_array_index(record->replicas, RecordReplica, 0).gpus;
    const GArray *all = inventory_node(scheduler_inventory(scheduler), 0)->gpus;
    for (int32_t card = 0; card < (int32_t)all->len; card++)
        for (guint i = 0; i < own->len; i++)
            if (g_strcmp0(g_array_index(own, RecordGpu, i).uuid,
                          g_array_index(all, InventoryGpu, card).uuid) == 0)
                g_array_append_val(cards, card);
    if (cards->len != own->len)
        return error_set(error, ERROR_INPUT, "its GPUs have just changed; try again");
    if (!spec)
        return true;
    Placement place = {.gpus = (int32_t *)(void *)cards->data, .gpu_count = cards->len};
    Reason reason = engine_check_intake(scheduler_engine(scheduler), &spec->job, place);
    if (!reason.code)
        return true;
    g_autofree char *why = scheduler_explain_to(scheduler, record, &reason, clock_now());
    return error_set(error, ERROR_INPUT, "it cannot be a job just now: %s", why);
}

static char *write_launch(const HttpPeer *peer, ProcessId process)
{
    ProcessText id = process_to_text(process);
    return launch_to_text(&(Launch){
        .command = (char *[]){"/proc/self/exe", "follow-process", id.text, NULL},
        .environment = (char *[]){NULL},
        .directory = "/",
        .uid = peer->uid,
        .gid = peer->gid,
        .groups = peer->groups,
    });
}

bool adoption_adopt(Call *call, Intake *intake, const GArray *gpus, GError **error)
{
    g_autoptr(json_t) body = http_body(call->request, error);
    ProcessId process = {0};
    if (!body || !find_process(call, body, &process, error))
        return false;
    const Catalog *catalog = scheduler_catalog(service_scheduler(call->service));
    g_autoptr(Record) record =
        submission_read(body, PID_FIELD, &call->caller, catalog, accounts_is_member, error);
    if (!record || !place(call->service, record, gpus, process, error))
        return false;
    if (record->class == CLASS_PROTECTED)
        return error_set(error, ERROR_INPUT,
                         "an adopted job begins as a borrower, so it cannot be protected; use "
                         "--class standard");
    if (!check_terms(call->service, record, error) ||
        !intake_check_jobs(intake, &call->caller, record, 1, 0, error))
        return false;
    record->retry = false;
    record->command = g_strdup_printf("(adopted process %d)", process.pid);
    record->handle = handle_to_text((Handle){.uid = call->peer.uid, .adopted = process}, NULL);
    g_autofree char *launch = write_launch(&call->peer, process);
    call->job = service_submit(call->service, g_steal_pointer(&record), launch, error);
    if (call->job != NO_ID)
        intake_count_job(intake, service_job(call->service, call->job));
    return call->job != NO_ID;
}
