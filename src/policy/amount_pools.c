#include "policy/amount_pools.h"

#include "policy/model.h"

GArray *amount_pools(Resolution *resolution, TeamId team, const PolicyAmount *amount)
{
    if (!amount->model) {
        GArray *all = resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId)));
        for (PoolId pool = 0; pool < resolution->pool_count; pool++)
            g_array_append_val(all, pool);
        return all;
    }
    g_autoptr(GError) error = NULL;
    GArray *pools = catalog_find_pools(resolution->catalog, amount->model, &error);
    if (!pools)
        resolution_complain(resolution, team, amount, "%s", error->message);
    return resolution_keep(resolution, pools);
}

/* Slices of a card are not cards, so they are left out where there are whole ones too. */
static GArray *leave_out_slices(const Catalog *catalog, GArray *pools)
{
    bool finds_whole = false;
    for (guint i = 0; pools && i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        finds_whole |=
            catalog_pool_gpus(catalog, pool) && !model_is_slice(catalog_pool_model(catalog, pool));
    }
    for (guint i = finds_whole ? pools->len : 0; i-- > 0;)
        if (model_is_slice(catalog_pool_model(catalog, g_array_index(pools, PoolId, i))))
            g_array_remove_index(pools, i);
    return pools;
}

const GArray *amount_pools_to_own(Resolution *resolution, TeamId team, const PolicyAmount *amount)
{
    const Catalog *catalog = resolution->catalog;
    GArray *pools = leave_out_slices(catalog, amount_pools(resolution, team, amount));
    for (guint i = pools ? pools->len : 0; i-- > 0;)
        if (catalog_pool_team(catalog, g_array_index(pools, PoolId, i)) != NO_ID)
            g_array_remove_index(pools, i);
    return pools;
}

const GArray *amount_pools_to_limit(Resolution *resolution, TeamId team, const PolicyAmount *amount)
{
    GArray *pools = amount_pools(resolution, team, amount);
    return amount->model ? leave_out_slices(resolution->catalog, pools) : pools;
}

bool amount_pools_are_mixed(const Catalog *catalog, const GArray *pools, const char *models[2])
{
    models[0] = NULL;
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        if (!catalog_pool_gpus(catalog, pool))
            continue;
        models[1] = catalog_pool_model(catalog, pool);
        models[0] = models[0] ? models[0] : models[1];
        if (g_ascii_strcasecmp(models[0], models[1]) != 0)
            return true;
    }
    return false;
}
