/* Where a policy and the hardware disagree, beyond what comes up in applying one to the other. */
#include "policy/resolution.h"
#include "policy/words.h"

/* A misspelt node would otherwise stay shared, or in use, without a word. */
static void check_nodes(const Resolution *resolution, int line, char *const *patterns)
{
    for (; *patterns; patterns++)
        if (!catalog_has_node(resolution->catalog, (char *[]){*patterns, NULL}))
            g_ptr_array_add(resolution->problems,
                            g_strdup_printf("%s:%d: no node with GPUs is called '%s'",
                                            catalog_policy(resolution->catalog)->path, line,
                                            *patterns));
}

/* Some of its models may be absent, as when they are on order, but not all. */
static void check_named_pool(Resolution *resolution, const PolicyPool *pool)
{
    guint count = resolution->problems->len;
    check_nodes(resolution, pool->line, pool->nodes);
    g_autoptr(GArray) found = catalog_find_pools(resolution->catalog, pool->name, NULL);
    if (found || count < resolution->problems->len)
        return;
    g_autofree char *cause = g_strdup_printf(
        "pool '%s' has no GPUs; check its models, and that no team or earlier pool has its nodes",
        pool->name);
    resolution_add_problem(resolution, pool->line, cause);
}

static void check_shape(Resolution *resolution, Engine *engine, TeamId team, PoolId pool,
                        Shape shape)
{
    g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
    int32_t count = 0;
    for (guint i = 0; i < holdings->len; i++)
        count += g_array_index(holdings, Holding, i).gpus / shape.gpus;
    if (count >= shape.count)
        return;
    const PolicyAmount *amount = resolution_shaped_entry(resolution, team, pool);
    g_autofree char *promise = words_promise(engine, team, pool);
    resolution_complain(
        resolution, team, amount,
        "it is guaranteed %s, but the %s nodes, beside other shapes, give it only %s; change "
        "a shape or add nodes",
        words_amount(amount).text, catalog_pool_name(resolution->catalog, pool), promise);
}

/* Only the engine knows how nodes are dealt. */
static void check_shapes(Resolution *resolution)
{
    g_autoptr(Engine) engine = NULL;
    for (TeamId team = 0; team < (TeamId)resolution->config.team_count; team++) {
        for (PoolId pool = 0; pool < resolution->pool_count; pool++) {
            Shape shape = resolution_shape(resolution, team, pool);
            if (!shape.count)
                continue;
            if (!engine) {
                engine = engine_create(&resolution->config);
                catalog_sketch_nodes(resolution->catalog, engine);
            }
            check_shape(resolution, engine, team, pool, shape);
        }
    }
}

GPtrArray *catalog_problems(const Catalog *catalog)
{
    g_autoptr(Resolution) resolution = resolution_create(catalog);
    const Policy *policy = catalog_policy(catalog);
    for (TeamId team = 0; team < (TeamId)policy->teams->len; team++)
        check_nodes(resolution, policy_team(policy, team)->line, policy_team(policy, team)->nodes);
    for (guint i = 0; i < policy->pools->len; i++) {
        const PolicyPool *pool = &g_array_index(policy->pools, PolicyPool, i);
        check_named_pool(resolution, pool);
    }
    for (guint i = 0; i < policy->drains->len; i++) {
        const PolicyDrain *drain = &g_array_index(policy->drains, PolicyDrain, i);
        g_autoptr(GError) error = NULL;
        if (!catalog_check_drain(catalog, drain, &error))
            resolution_add_problem(resolution, drain->line, error->message);
    }
    check_shapes(resolution);
    return g_ptr_array_ref(resolution->problems);
}

bool catalog_check_booking(const Catalog *catalog, const PolicyBooking *booking, GError **error)
{
    if (booking->gpus < 1 || booking->gpus > UNLIMITED / MILLI)
        return error_set(error, ERROR_INPUT, "a booking is for a whole number of GPUs, from 1");
    if (booking->until <= booking->from)
        return error_set(error, ERROR_INPUT, "a booking's until must come after its from");
    g_autoptr(Resolution) resolution = resolution_create(catalog);
    g_ptr_array_set_size(resolution->problems, 0);
    resolution_add_booking(resolution, booking);
    return !resolution->problems->len ||
           error_set(error, ERROR_INPUT, "%s", (const char *)resolution->problems->pdata[0]);
}
