#include "local/handle.h"

#include "base/json.h"

static json_t *process_json(ProcessId process)
{
    return json_text(process.pid ? process_to_text(process).text : NULL);
}

char *handle_to_text(Handle handle, const GArray *supervisors)
{
    json_t *list = json_array();
    for (guint i = 0; supervisors && i < supervisors->len; i++)
        json_array_append_new(list, process_json(g_array_index(supervisors, ProcessId, i)));
    g_autoptr(json_t) json = json_pack("{sI so so}", "uid", (json_int_t)handle.uid, "client",
                                       process_json(handle.client), "supervisors", list);
    if (handle.adopted.pid)
        json_object_set_new(json, "adopted", process_json(handle.adopted));
    return json_dumps(json, JSON_COMPACT);
}

Handle handle_from_text(const char *text)
{
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    return (Handle){
        .uid = (uid_t)json_integer_value(json_object_get(json, "uid")),
        .adopted = process_from_text(json_string_value(json_object_get(json, "adopted"))),
        .client = process_from_text(json_string_value(json_object_get(json, "client"))),
    };
}

GArray *handle_supervisors(const char *text)
{
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    const json_t *list = json_object_get(json, "supervisors");
    GArray *supervisors = g_array_new(FALSE, FALSE, sizeof(ProcessId));
    for (size_t i = 0; i < json_array_size(list); i++) {
        ProcessId supervisor = process_from_text(json_string_value(json_array_get(list, i)));
        g_array_append_val(supervisors, supervisor);
    }
    return supervisors;
}
