#include "local/gpus_list.h"

static void clear_process(void *element)
{
    GpuProcess *process = element;
    g_free(process->user);
    g_free(process->name);
}

Gpu gpus_list_blank(void)
{
    GArray *processes = g_array_new(false, true, sizeof(GpuProcess));
    g_array_set_clear_func(processes, clear_process);
    return (Gpu){.processes = processes};
}

void gpus_list_clear_gpu(void *gpu)
{
    Gpu *own = gpu;
    g_free(own->uuid);
    g_free(own->model);
    g_free(own->fault);
    g_free(own->card);
    g_free(own->doubt);
    g_array_unref(own->processes);
}

GArray *gpus_list_create(void)
{
    GArray *gpus = g_array_new(false, true, sizeof(Gpu));
    g_array_set_clear_func(gpus, gpus_list_clear_gpu);
    return gpus;
}

const Gpu *gpus_list_find(const GArray *gpus, const char *uuid)
{
    for (guint i = 0; i < gpus->len; i++)
        if (g_strcmp0(g_array_index(gpus, Gpu, i).uuid, uuid) == 0)
            return &g_array_index(gpus, Gpu, i);
    return NULL;
}

bool gpus_list_has_answers(const GArray *gpus)
{
    for (guint i = 0; i < gpus->len; i++)
        if (g_array_index(gpus, Gpu, i).card)
            return true;
    return false;
}

static json_t *number_unless(int64_t number, int64_t unknown)
{
    return number == unknown ? json_null() : json_integer(number);
}

static int64_t number_or(const json_t *object, const char *key, int64_t unknown)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : unknown;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_t *process_to_json(const GpuProcess *process)
{
    return json_pack("{ss sb so sI so so sI so}", "id", process_to_text(process->id).text,
                     "only_draws", process->only_draws, "memory_mib",
                     number_unless(process->memory_mib, UNKNOWN_MIB), "uid",
                     (json_int_t)process->uid, "user", json_text(process->user), "name",
                     json_text(process->name), "started_ms", (json_int_t)process->started_at, "run",
                     json_text(process->run.pid ? process_to_text(process->run).text : NULL));
}

static GpuProcess process_from_json(const json_t *object)
{
    return (GpuProcess){
        .id = process_from_text(text_of(object, "id")),
        .memory_mib = number_or(object, "memory_mib", UNKNOWN_MIB),
        .only_draws = json_is_true(json_object_get(object, "only_draws")),
        .uid = (uid_t)number_or(object, "uid", 0),
        .user = g_strdup(text_of(object, "user")),
        .name = g_strdup(text_of(object, "name")),
        .started_at = number_or(object, "started_ms", 0),
        .run = process_from_text(text_of(object, "run")),
    };
}

static json_t *gpu_to_json(const Gpu *gpu)
{
    json_t *object = json_object();
    json_object_set_new(object, "index", json_integer(gpu->index));
    json_object_set_new(object, "uuid", json_text(gpu->uuid));
    json_object_set_new(object, "model", json_text(gpu->model));
    json_object_set_new(object, "memory_mib", number_unless(gpu->memory_mib, 0));
    json_object_set_new(object, "fault", json_text(gpu->fault));
    json_object_set_new(object, "utilisation",
                        gpu->is_measured ? json_integer(gpu->utilisation) : json_null());
    json_object_set_new(object, "card", json_text(gpu->card));
    const GpuFiles *files = &gpu->files;
    json_object_set_new(object, "minor",
                        files->is_known ? json_integer(files->minor) : json_null());
    json_object_set_new(object, "gpu_instance",
                        files->is_instance ? json_integer(files->gpu_instance) : json_null());
    json_object_set_new(object, "compute_instance",
                        files->is_instance ? json_integer(files->compute_instance) : json_null());
    json_object_set_new(object, "xid", number_unless(gpu->xid, 0));
    json_object_set_new(object, "used_mib", json_integer(gpu->used_mib));
    json_object_set_new(object, "doubt", json_text(gpu->doubt));
    json_t *islands = json_array();
    for (LinkKind kind = 0; kind < LINK_KINDS; kind++)
        json_array_append_new(islands, number_unless(gpu->islands[kind], 0));
    json_object_set_new(object, "islands", islands);
    json_t *processes = json_array();
    for (guint i = 0; i < gpu->processes->len; i++)
        json_array_append_new(processes,
                              process_to_json(&g_array_index(gpu->processes, GpuProcess, i)));
    json_object_set_new(object, "processes", processes);
    return object;
}

static Gpu gpu_from_json(const json_t *object)
{
    Gpu gpu = gpus_list_blank();
    gpu.index = (int)number_or(object, "index", 0);
    gpu.uuid = g_strdup(text_of(object, "uuid"));
    gpu.model = g_strdup(text_of(object, "model"));
    gpu.memory_mib = number_or(object, "memory_mib", 0);
    gpu.fault = g_strdup(text_of(object, "fault"));
    gpu.is_measured = json_is_integer(json_object_get(object, "utilisation"));
    gpu.utilisation = (int)number_or(object, "utilisation", 0);
    gpu.card = g_strdup(text_of(object, "card"));
    gpu.files = (GpuFiles){
        .is_known = json_is_integer(json_object_get(object, "minor")),
        .minor = (int)number_or(object, "minor", 0),
        .is_instance = json_is_integer(json_object_get(object, "gpu_instance")),
        .gpu_instance = (int)number_or(object, "gpu_instance", 0),
        .compute_instance = (int)number_or(object, "compute_instance", 0),
    };
    gpu.xid = (int)number_or(object, "xid", 0);
    gpu.used_mib = number_or(object, "used_mib", 0);
    gpu.doubt = g_strdup(text_of(object, "doubt"));
    for (LinkKind kind = 0; kind < LINK_KINDS; kind++)
        gpu.islands[kind] =
            (int32_t)json_integer_value(json_array_get(json_object_get(object, "islands"), kind));
    const json_t *processes = json_object_get(object, "processes");
    for (size_t i = 0; i < json_array_size(processes); i++) {
        GpuProcess process = process_from_json(json_array_get(processes, i));
        g_array_append_val(gpu.processes, process);
    }
    return gpu;
}

Gpu gpus_list_copy_gpu(const Gpu *gpu)
{
    g_autoptr(json_t) object = gpu_to_json(gpu);
    return gpu_from_json(object);
}

json_t *gpus_list_to_report(const GArray *gpus, const GError *failure)
{
    if (!gpus)
        return json_pack("{s:o}", "error", json_text(failure->message));
    json_t *objects = json_array();
    for (unsigned i = 0; i < gpus->len; i++)
        json_array_append_new(objects, gpu_to_json(&g_array_index(gpus, Gpu, i)));
    return json_pack("{s:o}", "gpus", objects);
}

GArray *gpus_list_from_report(const json_t *report, GError **error)
{
    const json_t *objects = json_object_get(report, "gpus");
    if (json_array_size(objects) == 0) {
        const char *failure = json_string_value(json_object_get(report, "error"));
        error_set(error, ERROR_FAILED, "%s", failure ? failure : "the GPU probe reported nothing");
        return NULL;
    }
    GArray *gpus = gpus_list_create();
    for (size_t i = 0; i < json_array_size(objects); i++) {
        Gpu gpu = gpu_from_json(json_array_get(objects, i));
        g_array_append_val(gpus, gpu);
    }
    return gpus;
}
