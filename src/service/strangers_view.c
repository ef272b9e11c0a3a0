#include "service/strangers_view.h"

static json_t *stranger_view(const InventoryStranger *stranger, const Caller *caller)
{
    bool is_seen =
        access_is_admin(caller) || (stranger->user && g_strcmp0(stranger->user, caller->user) == 0);
    return json_pack(
        "{so so so so so so}", "pid", is_seen ? json_integer(stranger->pid) : json_null(), "user",
        json_text(is_seen ? stranger->user : NULL), "name",
        json_text(is_seen ? stranger->name : NULL), "memory_mib",
        stranger->memory_mib < 0 ? json_null() : json_integer(stranger->memory_mib), "started_at",
        json_seconds(stranger->started_at), "ends_at", json_seconds(stranger->ends_at));
}

json_t *strangers_view(const InventoryGpu *gpu, const Caller *caller)
{
    json_t *list = json_array();
    for (guint i = 0; gpu->strangers && i < gpu->strangers->len; i++)
        json_array_append_new(
            list, stranger_view(&g_array_index(gpu->strangers, InventoryStranger, i), caller));
    return list;
}
