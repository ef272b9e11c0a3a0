/* The catalog's record of a pool, for catalog.c and pool_choice.c alone. */
#pragma once

#include "policy/catalog.h"

typedef struct {
    const char *model;
    const char *long_name; /* with its memory */
    int64_t gpu_memory_mib;
    int64_t gpus;
    bool shares_model;
    /* What sets its nodes apart; at most one is not NULL. Names are interned, to compare by
     * address. */
    const char *team;
    const char *named_pool;
    const char *names[2]; /* to show: without its memory, and with it */
} Pool;

const Pool *catalog_pool(const Catalog *catalog, PoolId pool);
