/* Which of the catalog's pools are meant by a model's name, or by an amount of memory. */
#include <inttypes.h>

#include "policy/model.h"
#include "policy/pool.h"

static ModelMatch match_pool(const Pool *pool, const char *asked)
{
    ModelMatch by_model = model_match(asked, pool->model);
    if (by_model != MATCH_NONE)
        return by_model;
    return model_is_by_vendor(asked, pool->model) ? MATCH_PART
                                                  : model_match(asked, pool->long_name);
}

static void append_once(GArray *pools, PoolId pool)
{
    for (guint i = 0; i < pools->len; i++)
        if (g_array_index(pools, PoolId, i) == pool)
            return;
    g_array_append_val(pools, pool);
}

static void append_best_matches(const Catalog *catalog, const char *asked, GArray *pools)
{
    PoolId count = (PoolId)catalog_pool_count(catalog);
    ModelMatch best = MATCH_PART;
    for (PoolId id = 0; id < count; id++)
        if (match_pool(catalog_pool(catalog, id), asked) == MATCH_EXACT)
            best = MATCH_EXACT;
    for (PoolId id = 0; id < count; id++)
        if (match_pool(catalog_pool(catalog, id), asked) == best)
            append_once(pools, id);
}

/* In the order of its models. False if no named pool has this name. */
static bool append_named_pool(const Catalog *catalog, const char *asked, GArray *pools)
{
    const GArray *named_pools = catalog_policy(catalog)->pools;
    const PolicyPool *named = NULL;
    for (guint i = 0; i < named_pools->len; i++)
        if (model_match(asked, g_array_index(named_pools, PolicyPool, i).name) == MATCH_EXACT)
            named = &g_array_index(named_pools, PolicyPool, i);
    for (char **model = named && !*named->nodes ? named->models : NULL; model && *model; model++)
        append_best_matches(catalog, *model, pools);
    for (PoolId id = 0; named && *named->nodes && id < (PoolId)catalog_pool_count(catalog); id++)
        if (g_strcmp0(catalog_pool(catalog, id)->named_pool, named->name) == 0)
            append_once(pools, id);
    return named;
}

GArray *catalog_find_pools(const Catalog *catalog, const char *models, GError **error)
{
    g_autoptr(GArray) pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    g_auto(GStrv) choices = g_strsplit(models, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (!append_named_pool(catalog, *choice, pools))
            append_best_matches(catalog, *choice, pools);
    if (pools->len)
        return g_steal_pointer(&pools);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (PoolId id = 0; id < (PoolId)catalog_pool_count(catalog); id++) {
        const Pool *pool = catalog_pool(catalog, id);
        const char *name = pool->shares_model ? pool->long_name : pool->model;
        if (!g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    const GArray *named_pools = catalog_policy(catalog)->pools;
    for (guint i = 0; i < named_pools->len; i++)
        if (model_match(models, g_array_index(named_pools, PolicyPool, i).name) != MATCH_EXACT)
            g_ptr_array_add(names, g_array_index(named_pools, PolicyPool, i).name);
    g_ptr_array_add(names, NULL);
    g_autofree char *suggestion = model_suggest(models, (const char *const *)names->pdata);
    error_set(error, ERROR_INPUT, "no GPU is of model '%.60s'; %s", models, suggestion);
    return NULL;
}

/* A card reports less than it is sold as: 46,068 MiB of 48 GB, or 143,771 of 141. The wider margin
 * is for the round sizes alone, so that asking for 50G doesn't get a card of 48. */
static int64_t least_reported_mib(int64_t wanted_mib)
{
    const int64_t gib = 1024;
    if (wanted_mib % gib)
        return wanted_mib;
    return wanted_mib - wanted_mib / (wanted_mib % (8 * gib) ? 50 : 12);
}

GArray *catalog_choose_pools(const Catalog *catalog, const char *models, int64_t gpu_memory_mib,
                             GError **error)
{
    g_autoptr(GArray) pools = models ? catalog_find_pools(catalog, models, error)
                                     : g_array_new(FALSE, FALSE, sizeof(PoolId));
    if (!pools)
        return NULL;
    for (PoolId pool = 0; !models && pool < (PoolId)catalog_pool_count(catalog); pool++)
        g_array_append_val(pools, pool);
    for (guint i = pools->len; i-- > 0;)
        if (catalog_pool(catalog, g_array_index(pools, PoolId, i))->gpu_memory_mib <
            least_reported_mib(gpu_memory_mib))
            g_array_remove_index(pools, i);
    if (pools->len || !gpu_memory_mib)
        return g_steal_pointer(&pools);
    error_set(error, ERROR_INPUT,
              "no GPU that it accepts is known to have %" PRId64 " MiB; ask for less",
              gpu_memory_mib);
    return NULL;
}

GArray *catalog_choose_share(const Catalog *catalog, const char *models, int64_t gpu_memory_mib,
                             int64_t *gpu_milli, GError **error)
{
    if (gpu_memory_mib <= 0) {
        error_set(error, ERROR_INPUT, "a share of a GPU needs at least 1 MiB");
        return NULL;
    }
    GArray *pools = catalog_choose_pools(catalog, models, gpu_memory_mib, error);
    int64_t smallest_mib = UNLIMITED;
    for (guint i = 0; pools && i < pools->len; i++)
        smallest_mib = MIN(smallest_mib,
                           catalog_pool(catalog, g_array_index(pools, PoolId, i))->gpu_memory_mib);
    *gpu_milli = MIN(MILLI, (gpu_memory_mib * MILLI + smallest_mib - 1) / smallest_mib);
    return pools;
}
