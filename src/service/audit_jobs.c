#include "service/audit_jobs.h"

#include <inttypes.h>

#include "policy/words.h"
#include "service/batch_view.h"

static json_t *describe_pods(const GArray *sets)
{
    json_t *list = json_array();
    for (guint i = 0; sets && i < sets->len; i++) {
        const PodSet *set = &g_array_index(sets, PodSet, i);
        json_array_append_new(list, json_pack("{si so so sI}", "count", set->count, "gpus",
                                              json_milli(set->each.gpu_milli), "cpus",
                                              json_milli(set->each.cpu_milli), "memory_mib",
                                              (json_int_t)set->each.memory_mib));
    }
    return list;
}

static json_t *describe_request(const Record *record)
{
    return json_pack("{so so ss si so si so}", "model", json_text(record->models), "core",
                     record->core == NO_ID ? json_null() : json_integer(record->core), "class",
                     words_class(record->class), "priority", record->priority, "time_limit",
                     json_seconds(record->time_limit), "replicas", record_process_count(record),
                     "pods", describe_pods(record->demand.sets));
}

static json_t *describe_placement(const Record *record)
{
    json_t *list = json_array();
    for (guint i = 0; i < record->replicas->len; i++) {
        const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, i);
        json_t *gpus = json_array();
        for (guint j = 0; j < replica->gpus->len; j++)
            json_array_append_new(gpus,
                                  json_integer(g_array_index(replica->gpus, RecordGpu, j).index));
        json_array_append_new(list,
                              json_pack("{so so}", "node", json_text(replica->node), "gpus", gpus));
    }
    return list;
}

/* Takes `details` over. */
static void append(Ledger *ledger, const Record *record, AuditRecord entry, json_t *details)
{
    entry.team = record->team;
    entry.user = record->user;
    entry.job = record->id;
    json_object_set_new(details, "name", json_text(record->name));
    json_object_set_new(details, "namespace", json_text(record->namespace));
    json_object_set_new(details, "gpus", json_milli(record->gpu_milli));
    audit_append(ledger, entry, details);
}

void audit_job_event(Ledger *ledger, const Record *record, const Event *event)
{
    bool is_submission = g_str_equal(event->kind, "submitted");
    json_t *details = is_submission ? describe_request(record) : json_object();
    if (is_submission && !record->namespace)
        batch_view_add(details, record);
    json_object_set_new(details, "state", json_string(record_state_name(record->state)));
    if (record_has_gpus(record))
        json_object_set_new(details, "tier", json_string(words_tier(record->tier)));
    if (record->state == STATE_RUNNING)
        json_object_set_new(details, "placement", describe_placement(record));
    if (event->for_job != NO_ID)
        json_object_set_new(details, "for", json_integer(event->for_job));
    if (record->exit_status != NO_EXIT_STATUS)
        json_object_set_new(details, "exit_status", json_integer(record->exit_status));
    g_autofree char *kind = g_strconcat("job.", event->kind, NULL);
    AuditRecord entry = {event->at, kind, is_submission ? record->user : NULL,
                         .reason = event->reason, .message = event->message};
    append(ledger, record, entry, details);
}

void audit_job_revision(Ledger *ledger, const Record *record, Millis now)
{
    g_autofree char *message =
        g_strdup_printf("what job %" PRId64 " asks for has changed", record->id);
    append(ledger, record, (AuditRecord){now, "job.revised", .message = message},
           describe_request(record));
}

void audit_job_refusal(Ledger *ledger, const Record *record, const char *why)
{
    append(ledger, record,
           (AuditRecord){record->submitted_at, "submission.refused", record->user, .message = why},
           describe_request(record));
}
