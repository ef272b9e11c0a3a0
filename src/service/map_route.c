#include "service/map_route.h"

#include "engine/claimant.h"
#include "service/clock.h"
#include "service/drains.h"
#include "service/strangers_view.h"

/* What doesn't apply is left out. */
static void set_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static json_t *holder_view(const Call *call, const Record *record)
{
    const Record *whole = service_job(call->service, record_whole_job(record));
    json_t *holder = json_pack("{so so}", "team", json_text(record->team), "share",
                               json_milli(record_share_milli(record)));
    set_flag(holder, "borrowed", record->tier == TIER_BORROWED);
    set_flag(holder, "stopping", record->state == STATE_STOPPING);
    set_flag(holder, "idle", whole && whole->idleness.stage != IDLE_UNNOTICED);
    if (access_sees(&call->caller, record)) {
        json_object_set_new(holder, "id", json_integer(record_whole_job(record)));
        set_text(holder, "name", record->name);
        set_text(holder, "user", record->user);
    }
    return holder;
}

static int32_t position_of(const Inventory *inventory, NodeId node, const RecordGpu *gpu)
{
    if (gpu->uuid)
        return inventory_find_gpu(inventory, node, gpu->uuid);
    for (int32_t i = 0; i < (int32_t)inventory_node(inventory, node)->gpus->len; i++)
        if (inventory_gpu(inventory, node, i)->index == gpu->index)
            return i;
    return NO_ID;
}

static void add_holder(GHashTable *holders, const Inventory *inventory,
                       const RecordReplica *replica, json_t *holder)
{
    NodeId node = inventory_find_node(inventory, replica->node);
    for (guint i = 0; node != NO_ID && i < replica->gpus->len; i++) {
        int32_t position =
            position_of(inventory, node, &g_array_index(replica->gpus, RecordGpu, i));
        if (position == NO_ID)
            continue;
        InventoryGpu *gpu = inventory_gpu(inventory, node, position);
        if (!g_hash_table_contains(holders, gpu))
            g_hash_table_insert(holders, gpu, json_array());
        json_array_append(g_hash_table_lookup(holders, gpu), holder);
    }
}

static void release_json(void *value)
{
    json_decref(value);
}

/* From an InventoryGpu to the JSON array of the jobs on it. */
static GHashTable *find_holders(const Call *call, const Inventory *inventory)
{
    GHashTable *holders = g_hash_table_new_full(NULL, NULL, NULL, release_json);
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(call->service));
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        g_autoptr(json_t) holder = holder_view(call, record);
        for (guint j = 0; j < record->replicas->len; j++)
            add_holder(holders, inventory, &g_array_index(record->replicas, RecordReplica, j),
                       holder);
    }
    return holders;
}

static json_t *gpu_view(const Call *call, NodeId node, int32_t position, GHashTable *holders)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    const InventoryGpu *gpu = inventory_gpu(scheduler_inventory(scheduler), node, position);
    json_t *view = json_pack("{sO*}", "jobs", g_hash_table_lookup(holders, gpu));
    set_text(view, "model", gpu->model);
    if (gpu->memory_mib)
        json_object_set_new(view, "memory_mib", json_integer(gpu->memory_mib));
    set_text(view, "fault", gpu->fault);
    set_text(view, "taken", gpu->taken);
    if (gpu->strangers && gpu->strangers->len)
        json_object_set_new(view, "strangers", strangers_view(gpu, &call->caller));
    if (clock_now() < gpu->utilisation.stale_at)
        json_object_set_new(view, "utilisation", json_milli(gpu->utilisation.milli));
    Claimant claimant = engine_gpu_claimant(scheduler_engine(scheduler), node, (size_t)position);
    if (claimant.team != NO_ID)
        set_text(view, claimant.is_booking ? "booked_for" : "kept_for",
                 catalog_team(scheduler_catalog(scheduler), claimant.team)->name);
    return view;
}

static json_t *runs_view(const Call *call, NodeId id, GHashTable *holders)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    const InventoryNode *node = inventory_node(scheduler_inventory(scheduler), id);
    g_autoptr(GArray) drains = catalog_drains(scheduler_catalog(scheduler), node->name);
    json_t *runs = json_array();
    json_t *run = NULL;
    int next_index = 0;
    for (int32_t i = 0; i < (int32_t)node->gpus->len; i++) {
        int index = inventory_gpu(scheduler_inventory(scheduler), id, i)->index;
        g_autoptr(json_t) view = gpu_view(call, id, i, holders);
        set_flag(view, "drained", drains_cover(drains, i, clock_now()));
        if (!run || index != next_index || !json_equal(view, json_object_get(run, "each"))) {
            run = json_pack("{si si sO}", "first", index, "count", 0, "each", view);
            json_array_append_new(runs, run);
        }
        json_t *count = json_object_get(run, "count");
        json_integer_set(count, json_integer_value(count) + 1);
        next_index = index + 1;
    }
    return runs;
}

json_t *map_route_show(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(call->service));
    g_autoptr(GHashTable) holders = find_holders(call, inventory);
    json_t *nodes = json_array();
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        const InventoryNode *node = inventory_node(inventory, id);
        if (!node->gpus->len)
            continue;
        json_t *view = json_pack("{so so}", "name", json_text(node->name), "runs",
                                 runs_view(call, id, holders));
        set_flag(view, "closed", node->closed);
        json_array_append_new(nodes, view);
    }
    return json_pack("{so}", "nodes", nodes);
}
