/* The nodes and their GPUs by name, in the order that gives the engine its ids. */
#pragma once

#include "policy/catalog.h"

typedef struct {
    int index; /* as people and programs on the node count it */
    char *uuid;
    char *model;        /* NULL if unknown */
    int64_t memory_mib; /* 0: unknown */
    char *fault;        /* why it can't be used, or NULL */
    PoolId pool;        /* NO_ID if its model is unknown */
} InventoryGpu;

typedef struct {
    char *name;
    GArray *gpus; /* of InventoryGpu */
} InventoryNode;

typedef struct {
    GArray *nodes; /* of InventoryNode, by NodeId */
    bool fake;     /* the GPUs are made up */
} Inventory;

Inventory *inventory_create(bool fake);
void inventory_destroy(Inventory *inventory);

void inventory_add_node(Inventory *inventory, const char *name);
/* Copies it to the node that was added last. */
void inventory_add_gpu(Inventory *inventory, const InventoryGpu *gpu);

/* Sorts the GPUs into the catalog's pools, and returns an engine that has the nodes. */
Engine *inventory_create_engine(Inventory *inventory, Catalog *catalog);

InventoryNode *inventory_node(const Inventory *inventory, NodeId node);
InventoryGpu *inventory_gpu(const Inventory *inventory, NodeId node, int32_t position);

/* Each returns NO_ID if there is none. */
NodeId inventory_find_node(const Inventory *inventory, const char *name);
int32_t inventory_find_gpu(const Inventory *inventory, NodeId node, const char *uuid);

guint inventory_most_gpus_per_node(const Inventory *inventory);
