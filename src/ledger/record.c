#include "ledger/record.h"

static const char *const STATE_NAMES[] = {
    [STATE_WAITING] = "waiting",     [STATE_RUNNING] = "running", [STATE_STOPPING] = "stopping",
    [STATE_SUCCEEDED] = "succeeded", [STATE_FAILED] = "failed",   [STATE_CANCELLED] = "cancelled",
};

static void clear_gpu(void *item)
{
    RecordGpu *gpu = item;
    g_free(gpu->uuid);
    g_free(gpu->model);
}

static void clear_replica(void *item)
{
    RecordReplica *replica = item;
    g_free(replica->node);
    g_array_unref(replica->gpus);
}

Record *record_create(void)
{
    Record *record = g_new(Record, 1);
    *record = (Record){
        .time_limit = NEVER,
        .core = NO_ID,
        .range = {1, 1},
        .batch = {.sweep = NO_ID, .rerun_of = NO_ID},
        .started_at = NEVER,
        .deadline = NEVER,
        .ended_at = NEVER,
        .exit_status = NO_EXIT_STATUS,
        .replicas = g_array_new(FALSE, FALSE, sizeof(RecordReplica)),
    };
    g_array_set_clear_func(record->replicas, clear_replica);
    return record;
}

void record_destroy(Record *record)
{
    if (!record)
        return;
    g_free(record->name);
    g_free(record->namespace);
    g_free(record->demand.hold);
    g_clear_pointer(&record->demand.sets, g_array_unref);
    g_clear_pointer(&record->batch.after, g_array_unref);
    g_free(record->batch.held_by);
    g_free(record->team);
    g_free(record->user);
    g_free(record->command);
    g_free(record->models);
    g_free(record->reason);
    g_free(record->message);
    g_free(record->handle);
    g_array_unref(record->replicas);
    g_free(record);
}

bool record_has_gpus(const Record *record)
{
    return record->state == STATE_RUNNING || record->state == STATE_STOPPING;
}

bool record_holds_gpu(const Record *record, const char *uuid)
{
    for (guint i = 0; record_has_gpus(record) && i < record->replicas->len; i++) {
        const GArray *gpus = g_array_index(record->replicas, RecordReplica, i).gpus;
        for (guint j = 0; j < gpus->len; j++)
            if (g_strcmp0(g_array_index(gpus, RecordGpu, j).uuid, uuid) == 0)
                return true;
    }
    return false;
}

bool record_has_ended(const Record *record)
{
    return record->state != STATE_WAITING && !record_has_gpus(record);
}

int32_t record_process_count(const Record *record)
{
    return record->core == NO_ID ? record->range.least : 1;
}

int64_t record_milli_per_process(const Record *record)
{
    return record->gpu_milli / record_process_count(record);
}

int64_t record_held_milli(const Record *record)
{
    int64_t whole_nodes = 0;
    for (guint i = 0; record->exclusive && i < record->replicas->len; i++)
        whole_nodes += g_array_index(record->replicas, RecordReplica, i).gpus->len * MILLI;
    return MAX(record->gpu_milli, whole_nodes);
}

int64_t record_share_milli(const Record *record)
{
    return record->exclusive ? MILLI : MIN(record_milli_per_process(record), MILLI);
}

const char *record_model(const Record *record)
{
    for (guint i = 0; i < record->replicas->len; i++) {
        const GArray *gpus = g_array_index(record->replicas, RecordReplica, i).gpus;
        if (gpus->len)
            return g_array_index(gpus, RecordGpu, 0).model;
    }
    return NULL;
}

JobClass record_class(const Record *record)
{
    if (record->idleness.stage == IDLE_DEMOTED)
        return CLASS_OPPORTUNISTIC;
    /* It may be on another team's GPUs by now, where nothing can be protected. */
    bool awaits_guarantee = record->class == CLASS_PROTECTED && record->idleness.was_demoted &&
                            record_has_gpus(record) && record->tier == TIER_BORROWED;
    return awaits_guarantee ? CLASS_STANDARD : record->class;
}

/* A demotion stays, or a job that was preempted for being idle would take the GPUs straight back.
 */
void record_forget_idleness(Record *record)
{
    bool is_demoted = record->idleness.stage == IDLE_DEMOTED;
    record->idleness = (IdleState){is_demoted ? IDLE_DEMOTED : IDLE_UNNOTICED, is_demoted};
}

JobId record_whole_job(const Record *record)
{
    return record->core == NO_ID ? record->id : record->core;
}

Record *record_create_extra(const Record *core, int32_t number)
{
    Record *extra = record_create();
    extra->name = g_strdup(core->name);
    extra->team = g_strdup(core->team);
    extra->user = g_strdup(core->user);
    extra->command = g_strdup(core->command);
    extra->models = g_strdup(core->models);
    extra->handle = g_strdup(core->handle);
    extra->gpu_milli = record_milli_per_process(core);
    extra->gpu_memory_mib = core->gpu_memory_mib;
    extra->cpu_milli = core->cpu_milli;
    extra->memory_mib = core->memory_mib;
    extra->class = core->class;
    extra->priority = core->priority;
    extra->time_limit = core->time_limit;
    extra->retry = true;
    extra->grace = core->grace;
    extra->batch.notice_signal = core->batch.notice_signal;
    extra->core = core->id;
    extra->range = (ReplicaRange){core->range.least, core->range.most, number};
    extra->submitted_at = core->submitted_at;
    extra->queued_at = core->queued_at;
    return extra;
}

void record_add_replica(Record *record, const char *node)
{
    RecordReplica replica = {g_strdup(node), g_array_new(FALSE, FALSE, sizeof(RecordGpu))};
    g_array_set_clear_func(replica.gpus, clear_gpu);
    g_array_append_val(record->replicas, replica);
}

void record_add_gpu(Record *record, int index, const char *uuid, const char *model)
{
    g_assert(record->replicas->len > 0);
    RecordGpu gpu = {index, g_strdup(uuid), g_strdup(model)};
    GArray *gpus = g_array_index(record->replicas, RecordReplica, record->replicas->len - 1).gpus;
    g_array_append_val(gpus, gpu);
}

const char *record_state_name(RecordState state)
{
    return STATE_NAMES[state];
}

bool record_parse_state(const char *name, RecordState *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(STATE_NAMES); i++) {
        if (g_strcmp0(name, STATE_NAMES[i]) == 0) {
            *state = (RecordState)i;
            return true;
        }
    }
    return false;
}
