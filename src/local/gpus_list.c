#include "local/gpus_list.h"

static void clear_gpu(void *element)
{
    Gpu *gpu = element;
    g_free(gpu->uuid);
    g_free(gpu->model);
    g_free(gpu->fault);
}

GArray *gpus_list_create(void)
{
    GArray *gpus = g_array_new(false, true, sizeof(Gpu));
    g_array_set_clear_func(gpus, clear_gpu);
    return gpus;
}

static json_t *gpu_to_json(const Gpu *gpu)
{
    json_t *object = json_object();
    json_object_set_new(object, "index", json_integer(gpu->index));
    json_object_set_new(object, "uuid", json_text(gpu->uuid));
    json_object_set_new(object, "model", json_text(gpu->model));
    json_object_set_new(object, "memory_mib",
                        gpu->memory_mib ? json_integer(gpu->memory_mib) : json_null());
    json_object_set_new(object, "fault", json_text(gpu->fault));
    json_object_set_new(object, "utilisation",
                        gpu->is_measured ? json_integer(gpu->utilisation) : json_null());
    return object;
}

static Gpu gpu_from_json(const json_t *object)
{
    return (Gpu){
        .index = (int)json_integer_value(json_object_get(object, "index")),
        .uuid = g_strdup(json_string_value(json_object_get(object, "uuid"))),
        .model = g_strdup(json_string_value(json_object_get(object, "model"))),
        .memory_mib = json_integer_value(json_object_get(object, "memory_mib")),
        .fault = g_strdup(json_string_value(json_object_get(object, "fault"))),
        .is_measured = json_is_integer(json_object_get(object, "utilisation")),
        .utilisation = (int)json_integer_value(json_object_get(object, "utilisation")),
    };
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
