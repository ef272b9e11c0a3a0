#include "local/terms.h"

#include <inttypes.h>
#include <signal.h>

#include "base/quantity.h"
#include "local/bytes.h"
#include "local/run_files.h"
#include "policy/words.h"
#include "service/clock.h"

ProcessId terms_read_mark(pid_t pid)
{
    g_autofree char *mark = process_read_variable(pid, TERMS_RUN_VARIABLE);
    return process_from_text(mark);
}

/* CUDA doesn't count the GPUs that it may not open, and takes MIG instances only by UUID. */
static char *name_for_cuda(const GArray *gpus, const RecordGpu *gpu, bool sees_only_own)
{
    if (g_str_has_prefix(gpu->uuid, "MIG-"))
        return g_strdup(gpu->uuid);
    int rank = 0;
    for (guint i = 0; i < gpus->len; i++)
        rank += g_array_index(gpus, RecordGpu, i).index < gpu->index;
    return g_strdup_printf("%d", sees_only_own ? rank : gpu->index);
}

static json_t *write_variables(const Record *record, int32_t replica, ProcessId supervisor,
                               bool sees_only_own)
{
    const GArray *gpus = g_array_index(record->replicas, RecordReplica, replica).gpus;
    g_autoptr(GString) indexes = g_string_new(NULL);
    g_autoptr(GString) uuids = g_string_new(NULL);
    for (guint i = 0; i < gpus->len; i++) {
        const RecordGpu *gpu = &g_array_index(gpus, RecordGpu, i);
        g_autofree char *name = name_for_cuda(gpus, gpu, sees_only_own);
        g_string_append_printf(indexes, "%s%s", i ? "," : "", name);
        g_string_append_printf(uuids, "%s%s", i ? "," : "", gpu->uuid);
    }
    return json_pack(
        "[o s o o o o o o o o o o]", json_sprintf("CUDA_VISIBLE_DEVICES=%s", indexes->str),
        "CUDA_DEVICE_ORDER=PCI_BUS_ID", json_sprintf("GPUAAS_GPU_UUIDS=%s", uuids->str),
        json_sprintf("GPUAAS_GPUS=%s", quantity_milli(gpus->len * record_share_milli(record)).text),
        json_sprintf("GPUAAS_FAKE_GPUS=%d", record->fake_gpus),
        json_sprintf("GPUAAS_JOB_ID=%" PRId64, record_whole_job(record)),
        json_sprintf("GPUAAS_REPLICA=%d", record->range.first + replica),
        json_sprintf("GPUAAS_MIN_REPLICAS=%d", record->range.least),
        json_sprintf("GPUAAS_MAX_REPLICAS=%d", record->range.most),
        json_sprintf("GPUAAS_TIER=%s", words_tier(record->tier)),
        json_sprintf("GPUAAS_RESTART_COUNT=%d", record->restarts),
        json_sprintf(TERMS_RUN_VARIABLE "=%s", process_to_text(supervisor).text));
}

static void add_variable(json_t *variables, const char *name, const char *value)
{
    g_autofree char *variable = g_strconcat(name, "=", value, NULL);
    json_array_append_new(variables, bytes_string_to_json(variable));
}

static void add_batch_terms(json_t *terms, const Record *record, const char *ending_path)
{
    json_t *variables = json_object_get(terms, "variables");
    g_autofree char *limit =
        g_strdup_printf("%" PRId64, (record->started_at + record->time_limit) / SECOND_MS);
    g_autofree char *deadline_path = run_files_deadline_path(ending_path);
    g_autofree char *checkpoint_path = run_files_checkpoint_path(ending_path);
    add_variable(variables, "GPUAAS_DEADLINE", record->time_limit < NEVER ? limit : "");
    add_variable(variables, "GPUAAS_DEADLINE_FILE", deadline_path);
    add_variable(variables, "GPUAAS_CHECKPOINT_FILE", checkpoint_path);
    json_object_set_new(terms, "notice_signal", json_integer(record->batch.notice_signal));
}

json_t *terms_write(const Record *record, int32_t replica, ProcessId supervisor,
                    const char *ending_path, Millis grace, bool sees_only_own)
{
    Millis time_left = record->time_limit;
    if (time_left < NEVER)
        time_left -= MAX(clock_now() - record->started_at, 0);
    json_t *terms = json_pack("{so so sI sI}", "variables",
                              write_variables(record, replica, supervisor, sees_only_own),
                              "ending_path", bytes_string_to_json(ending_path), "grace_ms",
                              (json_int_t)grace, "time_left_ms", (json_int_t)time_left);
    add_batch_terms(terms, record, ending_path);
    return terms;
}

Terms *terms_read(const json_t *json, GError **error)
{
    g_autoptr(Terms) terms = g_new(Terms, 1);
    *terms = (Terms){
        .variables = bytes_list_from_json(json_object_get(json, "variables")),
        .ending_path = bytes_string_from_json(json_object_get(json, "ending_path")),
        .notice_signal = (int)json_integer_value(json_object_get(json, "notice_signal")),
        .grace = json_integer_value(json_object_get(json, "grace_ms")),
        .time_left = json_integer_value(json_object_get(json, "time_left_ms")),
    };
    if (!terms->notice_signal)
        terms->notice_signal = SIGTERM;
    if (terms->variables && terms->ending_path)
        return g_steal_pointer(&terms);
    error_set(error, ERROR_FAILED, "the service's orders make no sense to this version of gpuaas");
    return NULL;
}

void terms_destroy(Terms *terms)
{
    if (!terms)
        return;
    g_strfreev(terms->variables);
    g_free(terms->ending_path);
    g_free(terms);
}
