#include "service/inventory_route.h"

#include "service/status_view.h"

static const char *health_of(const json_t *gpu, const Inventory *inventory)
{
    NodeId node = inventory_find_node(inventory, json_string_value(json_object_get(gpu, "node")));
    if (json_is_string(json_object_get(gpu, "fault")))
        return "faulty";
    if (node != NO_ID && inventory_node(inventory, node)->closed)
        return "node-closed";
    return json_is_true(json_object_get(gpu, "drained")) ? "drained" : "healthy";
}

json_t *inventory_route_list(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(call->service));
    g_autoptr(json_t) status = status_view(call->service, &call->caller);
    json_t *gpus = json_object_get(status, "gpus");
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        json_t *gpu = json_array_get(gpus, i);
        json_object_set_new(gpu, "health", json_string(health_of(gpu, inventory)));
    }
    return json_incref(gpus);
}
