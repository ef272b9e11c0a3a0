#include "local/handle.h"

#include "base/json.h"

static json_t *process_json(ProcessId process)
{
    return json_text(process.pid ? process_to_text(process).text : NULL);
}

char *handle_to_text(Handle handle)
{
    g_autoptr(json_t) json =
        json_pack("{sI so so}", "uid", (json_int_t)handle.uid, "client",
                  process_json(handle.client), "supervisor", process_json(handle.supervisor));
    return json_dumps(json, JSON_COMPACT);
}

Handle handle_from_text(const char *text)
{
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    return (Handle){
        .uid = (uid_t)json_integer_value(json_object_get(json, "uid")),
        .client = process_from_text(json_string_value(json_object_get(json, "client"))),
        .supervisor = process_from_text(json_string_value(json_object_get(json, "supervisor"))),
    };
}
