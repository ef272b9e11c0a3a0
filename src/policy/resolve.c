/* Applies the policy to the hardware, which makes the engine's configuration. */
#include <inttypes.h>

#include "policy/amount_pools.h"
#include "policy/bookings.h"
#include "policy/words.h"

void resolution_add_problem(const Resolution *resolution, int line, const char *cause)
{
    const char *path = catalog_policy(resolution->catalog)->path;
    g_ptr_array_add(resolution->problems,
                    line ? g_strdup_printf("%s:%d: %s", path, line, cause) : g_strdup(cause));
}

void resolution_complain(Resolution *resolution, TeamId team, const PolicyAmount *amount,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Catalog *catalog = resolution->catalog;
    g_autofree char *problem =
        team == NO_ID ? g_strdup_printf("costs: %s", cause)
                      : g_strdup_printf("team '%s': %s", catalog_team(catalog, team)->name, cause);
    resolution_add_problem(resolution, amount->line, problem);
}

/* A lend limit holds in each pool that it is about; where several do, the lowest. */
static const GArray *resolve_guarantees(Resolution *resolution, TeamId team)
{
    GArray *guarantees = resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(Guarantee)));
    for (PoolId pool = 0; pool < resolution->pool_count; pool++) {
        Guarantee guarantee = {pool, resolution->owned[resolution_cell(resolution, team, pool)],
                               UNLIMITED, resolution_shape(resolution, team, pool)};
        g_array_append_val(guarantees, guarantee);
    }
    const GArray *lend_limits = catalog_team(resolution->catalog, team)->lend_limit;
    for (guint i = 0; i < lend_limits->len; i++) {
        const PolicyAmount *amount = &g_array_index(lend_limits, PolicyAmount, i);
        const GArray *pools = amount_pools_to_limit(resolution, team, amount);
        for (guint j = 0; pools && j < pools->len; j++) {
            Guarantee *in = &g_array_index(guarantees, Guarantee, g_array_index(pools, PoolId, j));
            in->lend_limit_milli = MIN(in->lend_limit_milli, amount->gpu_milli);
        }
    }
    for (guint i = guarantees->len; i-- > 0;)
        if (!g_array_index(guarantees, Guarantee, i).gpus)
            g_array_remove_index(guarantees, i);
    return guarantees;
}

static void check_limit(Resolution *resolution, TeamId team, const PolicyAmount *limit,
                        const GArray *pools)
{
    int64_t owned = 0;
    for (guint i = 0; i < pools->len; i++)
        owned +=
            resolution->owned[resolution_cell(resolution, team, g_array_index(pools, PoolId, i))];
    if (limit->gpu_milli < owned * MILLI)
        resolution_complain(resolution, team, limit,
                            "its limit of %s is below the %" PRId64
                            " that it owns; a limit counts owned and "
                            "borrowed GPUs together, so raise it",
                            words_gpus(limit->gpu_milli).text, owned);
}

static const GArray *resolve_limits(Resolution *resolution, TeamId team, const GArray *amounts)
{
    GArray *limits = resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(Limit)));
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        const GArray *pools = amount_pools_to_limit(resolution, team, amount);
        if (!pools)
            continue;
        if (amounts == catalog_team(resolution->catalog, team)->limit)
            check_limit(resolution, team, amount, pools);
        Limit limit = {(const PoolId *)pools->data, amount->model ? pools->len : 0,
                       amount->gpu_milli};
        g_array_append_val(limits, limit);
    }
    return limits;
}

static TeamSpec resolve_team(Resolution *resolution, TeamId id)
{
    const PolicyTeam *team = catalog_team(resolution->catalog, id);
    const GArray *guarantees = resolve_guarantees(resolution, id);
    const GArray *limits = resolve_limits(resolution, id, team->limit);
    const GArray *user_limits = resolve_limits(resolution, id, team->user_limit);
    return (TeamSpec){.parent = team->parent,
                      .weight_milli = team->weight_milli,
                      .guarantees = (const Guarantee *)guarantees->data,
                      .guarantee_count = guarantees->len,
                      .limits = (const Limit *)limits->data,
                      .limit_count = limits->len,
                      .user_limits = (const Limit *)user_limits->data,
                      .user_limit_count = user_limits->len,
                      .least_served_first = team->least_served_first};
}

/* Where several costs find a pool, the last one counts. */
static const PoolSpec *resolve_pools(Resolution *resolution)
{
    GArray *specs = resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolSpec)));
    for (PoolId pool = 0; pool < resolution->pool_count; pool++)
        g_array_append_vals(specs, &(PoolSpec){MILLI, catalog_pool_team(resolution->catalog, pool)},
                            1);
    const GArray *costs = catalog_policy(resolution->catalog)->costs;
    for (guint i = 0; i < costs->len; i++) {
        const PolicyAmount *cost = &g_array_index(costs, PolicyAmount, i);
        const GArray *pools = amount_pools(resolution, NO_ID, cost);
        for (guint j = 0; pools && j < pools->len; j++)
            g_array_index(specs, PoolSpec, g_array_index(pools, PoolId, j)).cost_milli =
                cost->gpu_milli;
    }
    return (const PoolSpec *)(void *)specs->data;
}

void resolution_add_booking(Resolution *resolution, const PolicyBooking *booking)
{
    PolicyAmount amount = {booking->model, booking->gpus * MILLI, booking->line};
    const GArray *pools = amount_pools_to_own(resolution, booking->team, &amount);
    if (!pools)
        return;
    g_autofree int64_t *unowned = g_new(int64_t, resolution->pool_count);
    for (PoolId pool = 0; pool < resolution->pool_count; pool++)
        unowned[pool] = resolution_left(resolution, NO_ID, pool);
    int64_t granted = bookings_grant(resolution->bookings, booking, pools, unowned);
    GTimeZone *zone = catalog_policy(resolution->catalog)->timezone;
    const char *models[2];
    if (!booking->model && amount_pools_are_mixed(resolution->catalog, pools, models))
        resolution_complain(
            resolution, booking->team, &amount,
            "there are several models (such as %s and %s), so its booking must name one", models[0],
            models[1]);
    else if (granted < booking->gpus)
        resolution_complain(
            resolution, booking->team, &amount,
            "it books %s%s%s from %s, but guarantees and other bookings leave %" PRId64
            " for that time; book fewer, or another time",
            words_gpus(amount.gpu_milli).text, amount.model ? " of " : "",
            amount.model ? amount.model : "", quantity_moment(booking->from, zone).text, granted);
}

Resolution *resolution_create(const Catalog *catalog)
{
    size_t teams = catalog_team_count(catalog);
    size_t pools = catalog_pool_count(catalog);
    Resolution *resolution = g_malloc(sizeof(Resolution) + teams * sizeof(TeamSpec));
    *resolution = (Resolution){
        .catalog = catalog,
        .pool_count = (PoolId)pools,
        .owned = g_new0(int64_t, (teams + 1) * pools),
        .handed = g_new0(int64_t, (teams + 1) * pools),
        .shaped = g_new0(const PolicyAmount *, (teams + 1) * pools),
        .bookings = g_array_new(FALSE, FALSE, sizeof(Booking)),
        .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .problems = g_ptr_array_new_with_free_func(g_free),
        .config = {catalog_policy(catalog)->rules, pools, resolution->teams, teams},
    };
    resolution->config.pools = resolve_pools(resolution);
    resolution_deal_guarantees(resolution);
    for (TeamId team = 0; team < (TeamId)teams; team++)
        resolution->teams[team] = resolve_team(resolution, team);
    const GArray *bookings = catalog_policy(catalog)->bookings;
    for (guint i = 0; i < bookings->len; i++)
        resolution_add_booking(resolution, &g_array_index(bookings, PolicyBooking, i));
    resolution->config.bookings = (const Booking *)(void *)resolution->bookings->data;
    resolution->config.booking_count = resolution->bookings->len;
    return resolution;
}

void resolution_destroy(Resolution *resolution)
{
    g_ptr_array_unref(resolution->problems);
    g_ptr_array_unref(resolution->arrays);
    g_array_unref(resolution->bookings);
    g_free(resolution->shaped);
    g_free(resolution->handed);
    g_free(resolution->owned);
    g_free(resolution);
}

Engine *catalog_create_engine(const Catalog *catalog)
{
    g_autoptr(Resolution) resolution = resolution_create(catalog);
    return engine_create(&resolution->config);
}

void catalog_configure(const Catalog *catalog, Engine *engine)
{
    g_autoptr(Resolution) resolution = resolution_create(catalog);
    engine_configure(engine, &resolution->config);
}
