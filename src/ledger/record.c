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

bool record_has_ended(const Record *record)
{
    return record->state != STATE_WAITING && !record_has_gpus(record);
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
