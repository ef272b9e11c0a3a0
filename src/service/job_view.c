#include "service/job_view.h"

#include "policy/words.h"
#include "service/batch_view.h"
#include "service/clock.h"
#include "service/estimates.h"
#include "service/idle_view.h"

static json_t *placement_view(const Record *record)
{
    json_t *replicas = json_array();
    for (guint i = 0; i < record->replicas->len; i++) {
        const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, i);
        json_t *indexes = json_array();
        json_t *uuids = json_array();
        const char *model = NULL;
        for (guint j = 0; j < replica->gpus->len; j++) {
            const RecordGpu *gpu = &g_array_index(replica->gpus, RecordGpu, j);
            json_array_append_new(indexes, json_integer(gpu->index));
            json_array_append_new(uuids, json_text(gpu->uuid));
            model = gpu->model;
        }
        json_array_append_new(replicas,
                              json_pack("{so so so so}", "node", json_text(replica->node), "gpus",
                                        indexes, "uuids", uuids, "model", json_text(model)));
    }
    return replicas;
}

static json_t *replicas_view(const Record *record)
{
    const ReplicaRange *range = &record->range;
    if (record->namespace)
        return json_null();
    return json_pack("{si si si}", "min", range->least, "max", range->most, "first", range->first);
}

static void add_request(json_t *view, const Caller *caller, const Record *record)
{
    json_object_set_new(view, "id", json_integer(record->id));
    json_object_set_new(view, "name", json_text(record->name));
    json_object_set_new(view, "namespace", json_text(record->namespace));
    json_object_set_new(view, "team", json_text(record->team));
    json_object_set_new(view, "user", json_text(record->user));
    json_object_set_new(view, "command",
                        json_text(access_sees_command(caller, record) ? record->command : NULL));
    json_object_set_new(view, "gpus", json_milli(record->gpu_milli));
    json_object_set_new(view, "model", json_text(record->models));
    json_object_set_new(view, "class", json_string(words_class(record->class)));
    json_object_set_new(view, "priority", json_integer(record->priority));
    json_object_set_new(view, "gpu_memory_mib", json_integer(record->gpu_memory_mib));
    json_object_set_new(view, "cpus", json_milli(record->cpu_milli));
    json_object_set_new(view, "memory_mib", json_integer(record->memory_mib));
    json_object_set_new(view, "unmanaged", json_boolean(record->unmanaged));
    json_object_set_new(view, "time_limit", json_seconds(record->time_limit));
    json_object_set_new(view, "attached", json_boolean(record->attached));
    json_object_set_new(view, "interactive", json_boolean(record->interactive));
    json_object_set_new(view, "reservation", json_boolean(record->reservation));
    json_object_set_new(view, "retry", json_boolean(record->retry));
    json_object_set_new(view, "grace", json_seconds(record->grace ? record->grace : NEVER));
    json_object_set_new(view, "exclusive", json_boolean(record->exclusive));
    json_object_set_new(view, "core",
                        record->core == NO_ID ? json_null() : json_integer(record->core));
    json_object_set_new(view, "replicas", replicas_view(record));
}

static void add_state(json_t *view, const Scheduler *scheduler, const Record *record)
{
    const char *reason = record->reason;
    g_autofree char *wait = NULL;
    if (record->state == STATE_WAITING)
        wait = scheduler_explain_wait(scheduler, record->id, &reason, clock_now());
    bool has_gpus = record_has_gpus(record);
    json_object_set_new(view, "state", json_string(record_state_name(record->state)));
    json_object_set_new(view, "tier", json_text(has_gpus ? words_tier(record->tier) : NULL));
    json_object_set_new(view, "preemptible",
                        json_boolean(has_gpus && scheduler_is_preemptible(scheduler, record)));
    json_object_set_new(view, "reason", json_text(reason));
    json_object_set_new(view, "message", json_text(wait ? wait : record->message));
    json_object_set_new(view, "placement", placement_view(record));
    json_object_set_new(view, "fake_gpus", json_boolean(record->fake_gpus));
    json_object_set_new(view, "restarts", json_integer(record->restarts));
    json_object_set_new(view, "lost", json_seconds(record->lost_ms));
    json_object_set_new(view, "exit_status",
                        record->exit_status == NO_EXIT_STATUS ? json_null()
                                                              : json_integer(record->exit_status));
}

static void add_times(json_t *view, const Record *record)
{
    json_object_set_new(view, "submitted_at", json_seconds(record->submitted_at));
    json_object_set_new(view, "queued_at", json_seconds(record->queued_at));
    json_object_set_new(view, "started_at", json_seconds(record->started_at));
    json_object_set_new(view, "deadline", json_seconds(record->deadline));
    json_object_set_new(view, "ended_at", json_seconds(record->ended_at));
}

bool job_view_is_ready(const Service *service, const Caller *caller, const Record *record)
{
    Estimate estimate;
    return !record || record->state != STATE_WAITING || !access_sees(caller, record) ||
           estimates_ask(service, record, &estimate);
}

json_t *job_view(const Service *service, const Caller *caller, const Record *record)
{
    json_t *view = json_object();
    add_request(view, caller, record);
    add_state(view, service_scheduler(service), record);
    add_times(view, record);
    json_object_set_new(view, "pods", service_list_pods(service, record->id));
    batch_view_add(view, record);
    idle_view_add_job(view, service, record);
    json_object_set_new(view, "estimate", estimate_view_of(service, record));
    return view;
}

bool job_view_add_to_page(Call *call, JobId id, GError **error)
{
    const Record *live = service_job(call->service, id);
    g_autoptr(Record) ended = live ? NULL : ledger_job(service_ledger(call->service), id, error);
    const Record *record = live ? live : ended;
    if (!record || !job_view_is_ready(call->service, &call->caller, record))
        return false;
    g_autoptr(json_t) view = job_view(call->service, &call->caller, record);
    if (access_is_in_doubt(&call->caller))
        return false;
    json_array_append(call->draft, view);
    call->job = id;
    return true;
}

typedef struct {
    const Caller *caller;
    json_t *events;
} History;

static json_t *claimant_view(const Caller *caller, JobId id)
{
    g_autoptr(Record) record =
        id == NO_ID ? NULL : ledger_job(service_ledger(caller->service), id, NULL);
    return record && access_sees(caller, record) ? json_integer(id) : json_null();
}

static void add_event(void *context, const Event *event)
{
    const History *history = context;
    json_t *claimant = claimant_view(history->caller, event->for_job);
    json_array_append_new(history->events,
                          json_pack("{so so so so so}", "time", json_milli(event->at), "event",
                                    json_text(event->kind), "reason", json_text(event->reason),
                                    "for", claimant, "message", json_text(event->message)));
}

json_t *job_view_in_full(const Service *service, const Caller *caller, JobId id, GError **error)
{
    g_autoptr(Record) record = access_find_job(caller, service_ledger(service), id, error);
    g_autoptr(json_t) events = json_array();
    History history = {caller, events};
    if (!record || !ledger_each_event(service_ledger(service), id, add_event, &history, error))
        return NULL;
    json_t *view = job_view(service, caller, record);
    json_object_set(view, "events", events);
    bool may_cancel = !record_has_ended(record) && !record->cancelled && !record->unmanaged &&
                      access_check(caller, record, "cancel", NULL);
    json_object_set_new(view, "may_cancel", json_boolean(may_cancel));
    return view;
}
