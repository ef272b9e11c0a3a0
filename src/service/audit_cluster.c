#include "service/audit_cluster.h"

#include "engine/lending.h"

static json_t *price_list(const GArray *prices)
{
    json_t *list = json_array();
    for (guint i = 0; i < prices->len; i++) {
        const PolicyAmount *price = &g_array_index(prices, PolicyAmount, i);
        json_array_append_new(list, json_pack("{so sI}", "model", json_text(price->model), "milli",
                                              (json_int_t)price->gpu_milli));
    }
    return list;
}

json_t *audit_cluster_prices(const Policy *policy)
{
    const PolicyPrices *prices = &policy->prices;
    if (!prices->currency)
        return json_null();
    return json_pack("{so so so so}", "currency", json_text(prices->currency), "guaranteed",
                     price_list(prices->guaranteed), "borrowed", price_list(prices->borrowed),
                     "idle", price_list(prices->idle));
}

static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, json_object());
    return json_object_get(object, key);
}

static void add_to(json_t *object, const char *key, int64_t amount)
{
    json_object_set_new(object, key,
                        json_integer(json_integer_value(json_object_get(object, key)) + amount));
}

static void add_pool(json_t *model, const Scheduler *scheduler, PoolId pool)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    Engine *engine = scheduler_engine(scheduler);
    int64_t unowned = engine_pool(engine, pool).healthy_gpus;
    for (TeamId team = 0; team < (TeamId)catalog_team_count(catalog); team++) {
        int64_t owned = engine_team(engine, team, pool).owned_gpus;
        if (owned <= 0)
            continue;
        json_t *holding = member(member(model, "teams"), catalog_team(catalog, team)->name);
        int64_t limit = engine_lend_limit_milli(engine, team, pool);
        bool is_dedicated = catalog_pool_team(catalog, pool) != NO_ID;
        add_to(holding, "owned", owned);
        add_to(holding, "lends_milli", is_dedicated ? 0 : MIN(limit, owned * MILLI));
        unowned -= owned;
    }
    add_to(model, "unowned", MAX(unowned, 0));
}

json_t *audit_cluster_ownership(const Scheduler *scheduler)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    json_t *models = json_object();
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        g_autofree char *model = g_utf8_make_valid(catalog_pool_model(catalog, pool), -1);
        if (catalog_pool_gpus(catalog, pool))
            add_pool(member(models, model), scheduler, pool);
    }
    return models;
}

/* Only those that the policy's topology reads. */
static json_t *describe_labels(const InventoryNode *node, const Policy *policy)
{
    json_t *labels = json_object();
    for (int32_t level = 0; node->labels && level < (int32_t)policy->levels->len; level++) {
        const char *key = policy_level(policy, level)->label;
        const char *value = g_hash_table_lookup(node->labels, key);
        if (value)
            json_object_set_new(labels, key, json_text(value));
    }
    return labels;
}

json_t *audit_cluster_node(const Scheduler *scheduler, const char *name)
{
    const Inventory *inventory = scheduler_inventory(scheduler);
    NodeId id = inventory_find_node(inventory, name);
    const InventoryNode *node = id == NO_ID ? NULL : inventory_node(inventory, id);
    if (!node || (node->closed && !node->gpus->len))
        return json_null();
    json_t *gpus = json_array();
    for (int32_t i = 0; i < (int32_t)node->gpus->len; i++) {
        const InventoryGpu *gpu = inventory_gpu(inventory, id, i);
        json_array_append_new(gpus, json_pack("{si so so sI so}", "index", gpu->index, "uuid",
                                              json_text(gpu->uuid), "model", json_text(gpu->model),
                                              "memory_mib", (json_int_t)gpu->memory_mib, "fault",
                                              json_text(gpu->fault)));
    }
    return json_pack("{so sI sI sb so}", "gpus", gpus, "cpu_milli", (json_int_t)node->cpu_milli,
                     "memory_mib", (json_int_t)node->memory_mib, "closed", node->closed, "labels",
                     describe_labels(node, catalog_policy(scheduler_catalog(scheduler))));
}

json_t *audit_cluster_taken(const Scheduler *scheduler, const char *name)
{
    const Inventory *inventory = scheduler_inventory(scheduler);
    NodeId id = inventory_find_node(inventory, name);
    g_autoptr(json_t) indexes = json_array();
    for (int32_t i = 0; id != NO_ID && i < (int32_t)inventory_node(inventory, id)->gpus->len; i++)
        if (inventory_gpu(inventory, id, i)->taken)
            json_array_append_new(indexes, json_integer(inventory_gpu(inventory, id, i)->index));
    return json_array_size(indexes) ? g_steal_pointer(&indexes) : json_null();
}

static Millis next_edge(Millis from, Millis until, Millis now)
{
    return from > now ? from : until > now ? until : NEVER;
}

Millis audit_cluster_next_change(const Policy *policy, Millis now)
{
    Millis next = NEVER;
    for (guint i = 0; i < policy->bookings->len; i++) {
        const PolicyBooking *booking = &g_array_index(policy->bookings, PolicyBooking, i);
        next = MIN(next, next_edge(booking->from, booking->until, now));
    }
    for (guint i = 0; i < policy->drains->len; i++) {
        const PolicyDrain *drain = &g_array_index(policy->drains, PolicyDrain, i);
        next = MIN(next, next_edge(drain->from, drain->until, now));
    }
    return next;
}
