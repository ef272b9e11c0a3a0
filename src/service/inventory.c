#include "service/inventory.h"

#include <string.h>

typedef struct {
    const char *resource;
    PoolId pool;
} Offer;

static void clear_gpu(void *item)
{
    InventoryGpu *gpu = item;
    g_free(gpu->uuid);
    g_free(gpu->model);
    g_free(gpu->fault);
    g_free(gpu->taken);
    g_clear_pointer(&gpu->strangers, g_array_unref);
}

InventoryNode *inventory_node_create(const char *name)
{
    InventoryNode *node = g_new(InventoryNode, 1);
    *node = (InventoryNode){
        .name = g_strdup(name),
        .gpus = g_array_new(FALSE, FALSE, sizeof(InventoryGpu)),
        .cpu_milli = UNLIMITED,
        .memory_mib = UNLIMITED,
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    g_array_set_clear_func(node->gpus, clear_gpu);
    return node;
}

InventoryNode *inventory_node_create_like(const InventoryNode *node)
{
    InventoryNode *twin = inventory_node_create(node->name);
    InventoryNode own = *twin;
    *twin = *node;
    twin->name = own.name;
    twin->gpus = own.gpus;
    g_hash_table_unref(own.labels);
    g_hash_table_ref(twin->labels);
    return twin;
}

void inventory_node_destroy(InventoryNode *node)
{
    if (!node)
        return;
    g_free(node->name);
    g_array_unref(node->gpus);
    g_hash_table_unref(node->labels);
    g_free(node);
}

void inventory_node_add_gpu(InventoryNode *node, const InventoryGpu *gpu)
{
    InventoryGpu copy = {
        .index = gpu->index,
        .uuid = g_strdup(gpu->uuid),
        .model = g_strdup(gpu->model),
        .memory_mib = gpu->memory_mib,
        .fault = g_strdup(gpu->fault),
        .resource = gpu->resource,
        .alias = gpu->alias,
        .pool = NO_ID,
        .taken = g_strdup(gpu->taken),
    };
    memcpy(copy.islands, gpu->islands, sizeof copy.islands);
    g_array_append_val(node->gpus, copy);
}

static void clear_stranger(void *item)
{
    InventoryStranger *stranger = item;
    g_free(stranger->user);
    g_free(stranger->name);
}

void inventory_gpu_add_stranger(InventoryGpu *gpu, const InventoryStranger *stranger)
{
    if (!gpu->strangers) {
        gpu->strangers = g_array_new(FALSE, FALSE, sizeof(InventoryStranger));
        g_array_set_clear_func(gpu->strangers, clear_stranger);
    }
    InventoryStranger copy = *stranger;
    copy.user = g_strdup(stranger->user);
    copy.name = g_strdup(stranger->name);
    g_array_append_val(gpu->strangers, copy);
}

bool inventory_node_same_gpus(const InventoryNode *a, const InventoryNode *b)
{
    for (guint i = 0; i < a->gpus->len && a->gpus->len == b->gpus->len; i++) {
        const InventoryGpu *first = &g_array_index(a->gpus, InventoryGpu, i);
        const InventoryGpu *second = &g_array_index(b->gpus, InventoryGpu, i);
        if (first->resource != second->resource || first->alias != second->alias ||
            first->memory_mib != second->memory_mib ||
            g_strcmp0(first->model, second->model) != 0 ||
            g_strcmp0(first->uuid, second->uuid) != 0)
            return false;
    }
    return a->gpus->len == b->gpus->len;
}

Inventory *inventory_create(bool fake)
{
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){
        .nodes = g_ptr_array_new_with_free_func((GDestroyNotify)inventory_node_destroy),
        .fake = fake,
        .node_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .offers = g_array_new(FALSE, FALSE, sizeof(Offer)),
    };
    return inventory;
}

Inventory *inventory_copy(const Inventory *inventory)
{
    Inventory *copy = inventory_create(inventory->fake);
    copy->advisory = inventory->advisory;
    copy->filter = inventory->filter;
    copy->survey = inventory->survey;
    copy->filter_context = inventory->filter_context;
    g_array_append_vals(copy->offers, inventory->offers->data, inventory->offers->len);
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        const InventoryNode *node = inventory_node(inventory, id);
        InventoryNode *twin = inventory_node_create_like(node);
        for (int32_t i = 0; i < (int32_t)node->gpus->len; i++)
            inventory_node_add_gpu(twin, inventory_gpu(inventory, id, i));
        inventory_put_node(copy, twin);
    }
    return copy;
}

void inventory_destroy(Inventory *inventory)
{
    if (!inventory)
        return;
    g_array_unref(inventory->offers);
    g_hash_table_unref(inventory->node_ids);
    g_ptr_array_unref(inventory->nodes);
    g_free(inventory);
}

NodeId inventory_put_node(Inventory *inventory, InventoryNode *node)
{
    NodeId id = inventory_find_node(inventory, node->name);
    if (id == NO_ID) {
        id = (NodeId)inventory->nodes->len;
        g_ptr_array_add(inventory->nodes, NULL);
    }
    g_hash_table_replace(inventory->node_ids, node->name, GINT_TO_POINTER(id));
    inventory_node_destroy(inventory->nodes->pdata[id]);
    inventory->nodes->pdata[id] = node;
    return id;
}

InventoryNode *inventory_node(const Inventory *inventory, NodeId node)
{
    g_assert(node >= 0 && (guint)node < inventory->nodes->len);
    return inventory->nodes->pdata[node];
}

InventoryGpu *inventory_gpu(const Inventory *inventory, NodeId node, int32_t position)
{
    return &g_array_index(inventory_node(inventory, node)->gpus, InventoryGpu, position);
}

static void add_offer(Inventory *inventory, Offer offer)
{
    if (!inventory_offers(inventory, offer.resource, offer.pool))
        g_array_append_val(inventory->offers, offer);
}

void inventory_count_node(Inventory *inventory, NodeId id, Catalog *catalog, int sign)
{
    const GArray *gpus = inventory_node(inventory, id)->gpus;
    for (guint i = 0; i < gpus->len; i++) {
        InventoryGpu *gpu = &g_array_index(gpus, InventoryGpu, i);
        if (gpu->model)
            gpu->pool = catalog_add_gpus(catalog, inventory_node(inventory, id)->name, gpu->model,
                                         gpu->memory_mib, sign);
        else
            catalog_add_slots(catalog, inventory_node(inventory, id)->name, sign);
        add_offer(inventory, (Offer){gpu->resource, gpu->pool});
        if (gpu->alias)
            add_offer(inventory, (Offer){gpu->alias, gpu->pool});
    }
}

void inventory_tell_engine(const Inventory *inventory, NodeId id, Catalog *catalog, Engine *engine)
{
    const InventoryNode *node = inventory_node(inventory, id);
    g_autofree GpuSpec *gpus = g_new(GpuSpec, node->gpus->len);
    for (guint i = 0; i < node->gpus->len; i++) {
        const InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
        gpus[i] =
            (GpuSpec){.pool = gpu->pool, .failed = gpu->fault != NULL, .taken = gpu->taken != NULL};
        memcpy(gpus[i].islands, gpu->islands, sizeof gpu->islands);
    }
    g_autoptr(GArray) drains = catalog_drains(catalog, node->name);
    const Policy *policy = catalog_policy(catalog);
    g_autofree int32_t *domains = g_new(int32_t, policy->levels->len);
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++) {
        const char *name = g_hash_table_lookup(node->labels, policy_level(policy, level)->label);
        domains[level] = catalog_domain(catalog, level, name);
    }
    NodeSpec spec = {
        .cpu_milli = node->cpu_milli,
        .memory_mib = node->memory_mib,
        .gpus = gpus,
        .gpu_count = node->gpus->len,
        .closed = node->closed,
        .drains = (const Drain *)(void *)drains->data,
        .drain_count = drains->len,
        .domains = domains,
        .level_count = policy->levels->len,
    };
    engine_set_node(engine, id, &spec);
    engine_set_node_load(engine, id, node->load.cpu_milli, node->load.memory_mib);
}

Engine *inventory_create_engine(Inventory *inventory, Catalog *catalog)
{
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        inventory_count_node(inventory, id, catalog, 1);
    Engine *engine = catalog_create_engine(catalog);
    engine_set_node_filter(engine, inventory->filter, inventory->filter_context);
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        inventory_tell_engine(inventory, id, catalog, engine);
    return engine;
}

NodeId inventory_find_node(const Inventory *inventory, const char *name)
{
    void *id = NULL;
    bool is_known = g_hash_table_lookup_extended(inventory->node_ids, name, NULL, &id);
    return is_known ? GPOINTER_TO_INT(id) : NO_ID;
}

int32_t inventory_find_gpu(const Inventory *inventory, NodeId node, const char *uuid)
{
    for (int32_t i = 0; i < (int32_t)inventory_node(inventory, node)->gpus->len; i++)
        if (g_strcmp0(inventory_gpu(inventory, node, i)->uuid, uuid) == 0)
            return i;
    return NO_ID;
}

static bool is_among(const char *name, const char *names)
{
    if (!name || !names)
        return false;
    g_auto(GStrv) each = g_strsplit(names, "|", -1);
    return g_strv_contains((const char *const *)each, name);
}

PoolId inventory_find_pool(const Inventory *inventory, NodeId node, const char *resource)
{
    for (int32_t i = 0; i < (int32_t)inventory_node(inventory, node)->gpus->len; i++) {
        const InventoryGpu *gpu = inventory_gpu(inventory, node, i);
        if (gpu->resource == resource || is_among(gpu->resource, resource) ||
            is_among(gpu->alias, resource))
            return gpu->pool;
    }
    return NO_ID;
}

bool inventory_offers(const Inventory *inventory, const char *resource, PoolId pool)
{
    for (guint i = 0; i < inventory->offers->len; i++) {
        const Offer *offer = &g_array_index(inventory->offers, Offer, i);
        if (offer->resource == resource && offer->pool == pool)
            return true;
    }
    return false;
}

guint inventory_offer_count(const Inventory *inventory)
{
    return inventory->offers->len;
}

guint inventory_most_gpus_per_node(const Inventory *inventory)
{
    guint most = 0;
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        most = MAX(most, inventory_node(inventory, id)->gpus->len);
    return most;
}
