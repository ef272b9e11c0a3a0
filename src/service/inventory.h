/* The nodes and their GPUs by name, in the order that gives the engine its ids. */
#pragma once

#include "engine/outlook.h"
#include "ledger/idleness.h"
#include "policy/catalog.h"
#include "service/advisory.h"

/* A process on a GPU that is not part of a job that holds it. */
typedef struct {
    int pid;
    char *user; /* NULL, like the name, if we can't see it */
    char *name;
    int64_t memory_mib; /* below 0: unknown */
    Millis started_at;  /* or NEVER */
    Millis ends_at;     /* when the policy ends it, or NEVER */
} InventoryStranger;

typedef struct {
    int index; /* as people and programs on the node count it */
    char *uuid;
    char *model;          /* NULL if unknown */
    int64_t memory_mib;   /* 0: unknown */
    char *fault;          /* why it can't be used, or NULL */
    const char *resource; /* the name that pods ask for it by, interned; or NULL */
    const char *alias;    /* a second such name */
    PoolId pool;          /* NO_ID if its model is unknown */
    Utilisation utilisation;
    int32_t islands[LINK_KINDS]; /* as in GpuSpec */
    char *taken;                 /* why it is given to no new job although it is sound, or NULL */
    GArray *strangers;           /* of InventoryStranger; or NULL */
} InventoryGpu;

typedef struct {
    char *name;
    GArray *gpus; /* of InventoryGpu */
    int64_t cpu_milli;
    int64_t memory_mib;
    bool closed;        /* as in NodeSpec */
    Resources load;     /* of work that is no job */
    GHashTable *labels; /* by key; they place it in the policy's topology. The node frees both */
} InventoryNode;

typedef struct {
    GPtrArray *nodes;  /* of InventoryNode, by NodeId; one that has gone stays, empty and closed */
    bool fake;         /* the GPUs are made up */
    NodeFilter filter; /* or NULL */
    NodeSurvey survey; /* of that filter, with the same context */
    void *filter_context;
    Advisory advisory;
    bool is_only_watched; /* the service schedules nothing on it */
    GHashTable *node_ids;
    GArray *offers; /* each pool with each resource name that it has had */
} Inventory;

/* It has no GPUs yet, and CPUs and memory without limit. */
InventoryNode *inventory_node_create(const char *name);
/* The same machine, with no GPUs yet. */
InventoryNode *inventory_node_create_like(const InventoryNode *node);
void inventory_node_destroy(InventoryNode *node);
/* Each copies what it adds; the first without its strangers. */
void inventory_node_add_gpu(InventoryNode *node, const InventoryGpu *gpu);
void inventory_gpu_add_stranger(InventoryGpu *gpu, const InventoryStranger *stranger);
/* Whether they are the same ones, as far as can be told, healthy or not. */
bool inventory_node_same_gpus(const InventoryNode *a, const InventoryNode *b);

Inventory *inventory_create(bool fake);
/* A policy decides which pool each GPU is in, so two policies can't share an inventory. */
Inventory *inventory_copy(const Inventory *inventory);
void inventory_destroy(Inventory *inventory);

/* Takes the node over. It replaces the one of its name, or else gets the next id. */
NodeId inventory_put_node(Inventory *inventory, InventoryNode *node);

/* Adds the node's GPUs to the catalog's pools, or with a `sign` of -1 takes them out. */
void inventory_count_node(Inventory *inventory, NodeId id, Catalog *catalog, int sign);
void inventory_tell_engine(const Inventory *inventory, NodeId id, Catalog *catalog, Engine *engine);

/* Counts every node, and returns an engine that has them. */
Engine *inventory_create_engine(Inventory *inventory, Catalog *catalog);

InventoryNode *inventory_node(const Inventory *inventory, NodeId node);
InventoryGpu *inventory_gpu(const Inventory *inventory, NodeId node, int32_t position);

/* Each returns NO_ID if there is none. */
NodeId inventory_find_node(const Inventory *inventory, const char *name);
int32_t inventory_find_gpu(const Inventory *inventory, NodeId node, const char *uuid);
PoolId inventory_find_pool(const Inventory *inventory, NodeId node, const char *resource);

bool inventory_offers(const Inventory *inventory, const char *resource, PoolId pool);
guint inventory_offer_count(const Inventory *inventory);
guint inventory_most_gpus_per_node(const Inventory *inventory);
