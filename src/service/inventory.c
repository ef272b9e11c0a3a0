#include "service/inventory.h"

static void clear_gpu(void *item)
{
    InventoryGpu *gpu = item;
    g_free(gpu->uuid);
    g_free(gpu->model);
    g_free(gpu->fault);
}

static void clear_node(void *item)
{
    InventoryNode *node = item;
    g_free(node->name);
    g_array_unref(node->gpus);
}

Inventory *inventory_create(bool fake)
{
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){g_array_new(FALSE, FALSE, sizeof(InventoryNode)), fake};
    g_array_set_clear_func(inventory->nodes, clear_node);
    return inventory;
}

void inventory_destroy(Inventory *inventory)
{
    if (!inventory)
        return;
    g_array_unref(inventory->nodes);
    g_free(inventory);
}

void inventory_add_node(Inventory *inventory, const char *name)
{
    InventoryNode node = {g_strdup(name), g_array_new(FALSE, FALSE, sizeof(InventoryGpu))};
    g_array_set_clear_func(node.gpus, clear_gpu);
    g_array_append_val(inventory->nodes, node);
}

void inventory_add_gpu(Inventory *inventory, const InventoryGpu *gpu)
{
    InventoryGpu copy = {
        .index = gpu->index,
        .uuid = g_strdup(gpu->uuid),
        .model = g_strdup(gpu->model),
        .memory_mib = gpu->memory_mib,
        .fault = g_strdup(gpu->fault),
        .pool = NO_ID,
    };
    g_array_append_val(inventory_node(inventory, (NodeId)inventory->nodes->len - 1)->gpus, copy);
}

InventoryNode *inventory_node(const Inventory *inventory, NodeId node)
{
    return &g_array_index(inventory->nodes, InventoryNode, node);
}

InventoryGpu *inventory_gpu(const Inventory *inventory, NodeId node, int32_t position)
{
    return &g_array_index(inventory_node(inventory, node)->gpus, InventoryGpu, position);
}

static void find_pools(InventoryNode *node, Catalog *catalog)
{
    for (guint i = 0; i < node->gpus->len; i++) {
        InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
        if (gpu->model)
            gpu->pool = catalog_add_gpus(catalog, gpu->model, gpu->memory_mib, 1);
    }
}

static void set_node(Engine *engine, NodeId id, const InventoryNode *node)
{
    g_autofree GpuSpec *gpus = g_new(GpuSpec, node->gpus->len);
    for (guint i = 0; i < node->gpus->len; i++) {
        const InventoryGpu *gpu = &g_array_index(node->gpus, InventoryGpu, i);
        gpus[i] = (GpuSpec){.pool = gpu->pool, .failed = gpu->fault != NULL};
    }
    NodeSpec spec = {UNLIMITED, UNLIMITED, .gpus = gpus, .gpu_count = node->gpus->len};
    engine_set_node(engine, id, &spec);
}

Engine *inventory_create_engine(Inventory *inventory, Catalog *catalog)
{
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        find_pools(inventory_node(inventory, id), catalog);
    Engine *engine = catalog_create_engine(catalog);
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        set_node(engine, id, inventory_node(inventory, id));
    return engine;
}

NodeId inventory_find_node(const Inventory *inventory, const char *name)
{
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        if (g_str_equal(inventory_node(inventory, id)->name, name))
            return id;
    return NO_ID;
}

int32_t inventory_find_gpu(const Inventory *inventory, NodeId node, const char *uuid)
{
    for (int32_t i = 0; i < (int32_t)inventory_node(inventory, node)->gpus->len; i++)
        if (g_strcmp0(inventory_gpu(inventory, node, i)->uuid, uuid) == 0)
            return i;
    return NO_ID;
}

guint inventory_most_gpus_per_node(const Inventory *inventory)
{
    guint most = 0;
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        most = MAX(most, inventory_node(inventory, id)->gpus->len);
    return most;
}
