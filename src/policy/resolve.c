/* Applies the policy to the hardware: turns model names into pools, and deals out the guarantees.
 *
 * A guarantee is taken from what its parent, or else the hardware, has left. Parents go before
 * their children, and names that mean one pool before those that leave a choice; after that it is
 * the order of the file, and of the pools. */
#include <inttypes.h>

#include "policy/bookings.h"
#include "policy/model.h"
#include "policy/resolution.h"
#include "policy/words.h"

/* One entry of a guarantee. */
typedef struct {
    TeamId team;
    int generation;
    const PolicyAmount *amount;
    const GArray *pools;
    int64_t gpus;
} Claim;

static size_t cell(const Resolution *resolution, TeamId team, PoolId pool)
{
    return (size_t)(team + 1) * resolution->pool_count + pool;
}

static GArray *keep(Resolution *resolution, GArray *array)
{
    if (array)
        g_ptr_array_add(resolution->arrays, array);
    return array;
}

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

/* The pools that an amount names: all of them for a plain number, NULL for an unknown model. */
static GArray *find_pools(Resolution *resolution, TeamId team, const PolicyAmount *amount)
{
    if (!amount->model) {
        GArray *all = keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId)));
        for (PoolId pool = 0; pool < resolution->pool_count; pool++)
            g_array_append_val(all, pool);
        return all;
    }
    g_autoptr(GError) error = NULL;
    GArray *pools = catalog_find_pools(resolution->catalog, amount->model, &error);
    if (!pools)
        resolution_complain(resolution, team, amount, "%s", error->message);
    return keep(resolution, pools);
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

/* Dedicated nodes are owned besides any guarantee, and are no part of one. */
static const GArray *find_shared_pools(Resolution *resolution, TeamId team,
                                       const PolicyAmount *amount)
{
    const Catalog *catalog = resolution->catalog;
    GArray *pools = leave_out_slices(catalog, find_pools(resolution, team, amount));
    for (guint i = pools ? pools->len : 0; i-- > 0;)
        if (catalog_pool_team(catalog, g_array_index(pools, PoolId, i)) != NO_ID)
            g_array_remove_index(pools, i);
    return pools;
}

/* A plain number limits everything, slices too. */
static const GArray *find_limited_pools(Resolution *resolution, TeamId team,
                                        const PolicyAmount *amount)
{
    GArray *pools = find_pools(resolution, team, amount);
    return amount->model ? leave_out_slices(resolution->catalog, pools) : pools;
}

/* Whether the pools have GPUs of several models; if so, `models` has two of them. */
static bool find_two_models(const Catalog *catalog, const GArray *pools, const char *models[2])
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

/* The guarantee is dealt all the same, so that a node of a new model takes away nobody's. */
static void check_model_is_clear(Resolution *resolution, const Claim *claim)
{
    const PolicyAmount *amount = claim->amount;
    const char *models[2];
    if (!amount->model && amount->gpu_milli &&
        find_two_models(resolution->catalog, claim->pools, models))
        resolution_complain(
            resolution, claim->team, amount,
            "there are several models (such as %s and %s), so say which it owns, as in "
            "guarantee: {%s: %s}",
            models[0], models[1], models[0], words_amount(amount).text);
}

/* So much of each of its pools, rounded down. */
static void add_percentage(Resolution *resolution, Claim claim, GArray *claims)
{
    const GArray *pools = claim.pools;
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        claim.pools =
            g_array_append_val(keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId))), pool);
        claim.gpus =
            catalog_pool_gpus(resolution->catalog, pool) * claim.amount->gpu_milli / (100 * MILLI);
        g_array_append_val(claims, claim);
    }
}

static void add_claims(Resolution *resolution, TeamId id, GArray *claims)
{
    const PolicyTeam *team = catalog_team(resolution->catalog, id);
    Claim claim = {.team = id};
    for (TeamId up = team->parent; up != NO_ID; up = catalog_team(resolution->catalog, up)->parent)
        claim.generation++;
    for (guint i = 0; i < team->guarantee->len; i++) {
        claim.amount = &g_array_index(team->guarantee, PolicyAmount, i);
        claim.pools = find_shared_pools(resolution, id, claim.amount);
        if (claim.pools && claim.amount->is_percentage) {
            add_percentage(resolution, claim, claims);
        } else if (claim.pools) {
            check_model_is_clear(resolution, &claim);
            claim.gpus = claim.amount->gpu_milli / MILLI;
            g_array_append_val(claims, claim);
        }
    }
}

static int compare_claims(const void *left, const void *right)
{
    const Claim *a = left;
    const Claim *b = right;
    if (a->generation != b->generation)
        return a->generation - b->generation;
    return a->pools->len != b->pools->len ? (int)a->pools->len - (int)b->pools->len
                                          : !a->amount->shape.count - !b->amount->shape.count;
}

static void complain_of_shortage(Resolution *resolution, const Claim *claim, int64_t missing)
{
    TeamId parent = catalog_team(resolution->catalog, claim->team)->parent;
    int64_t supply = 0;
    for (guint i = 0; i < claim->pools->len; i++)
        supply +=
            resolution->owned[cell(resolution, parent, g_array_index(claim->pools, PoolId, i))];
    const PolicyAmount *amount = claim->amount;
    resolution_complain(
        resolution, claim->team, amount,
        "it is guaranteed %s%s%s, but %s has %" PRId64 ", of which other guarantees leave "
        "%" PRId64 "; lower a guarantee or add GPUs",
        words_gpus(claim->gpus * MILLI).text, amount->model ? " of " : "",
        amount->model ? amount->model : "", parent == NO_ID ? "the hardware" : "its parent", supply,
        claim->gpus - missing);
}

static int64_t left_to_hand(const Resolution *resolution, TeamId team, PoolId pool)
{
    size_t at = cell(resolution, team, pool);
    return resolution->owned[at] - resolution->handed[at];
}

/* A shape is for one job, and a job runs in one pool: that which has most left. */
static void settle_shape(Resolution *resolution, Claim *claim, TeamId parent)
{
    PoolId best = g_array_index(claim->pools, PoolId, 0);
    for (guint i = 1; i < claim->pools->len; i++) {
        PoolId pool = g_array_index(claim->pools, PoolId, i);
        if (left_to_hand(resolution, parent, pool) > left_to_hand(resolution, parent, best))
            best = pool;
    }
    claim->pools =
        g_array_append_val(keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId))), best);
    const PolicyAmount **shaped = &resolution->shaped[cell(resolution, claim->team, best)];
    if (*shaped)
        resolution_complain(resolution, claim->team, claim->amount,
                            "it has two shapes of %s; make one of them a plain number",
                            catalog_pool_name(resolution->catalog, best));
    else
        *shaped = claim->amount;
}

const PolicyAmount *resolution_shaped_entry(const Resolution *resolution, TeamId team, PoolId pool)
{
    return resolution->shaped[cell(resolution, team, pool)];
}

Shape resolution_shape(const Resolution *resolution, TeamId team, PoolId pool)
{
    const PolicyAmount *amount = resolution_shaped_entry(resolution, team, pool);
    if (!amount)
        return (Shape){0};
    Shape shape = amount->shape;
    shape.count = (int32_t)MIN(shape.count, left_to_hand(resolution, team, pool) / shape.gpus);
    return shape;
}

static void deal(Resolution *resolution, Claim *claim)
{
    TeamId parent = catalog_team(resolution->catalog, claim->team)->parent;
    if (claim->amount->shape.count && claim->pools->len)
        settle_shape(resolution, claim, parent);
    int64_t missing = claim->gpus;
    for (guint i = 0; i < claim->pools->len; i++) {
        PoolId pool = g_array_index(claim->pools, PoolId, i);
        int64_t taken = MIN(missing, left_to_hand(resolution, parent, pool));
        resolution->handed[cell(resolution, parent, pool)] += taken;
        resolution->owned[cell(resolution, claim->team, pool)] += taken;
        missing -= taken;
    }
    if (!missing)
        return;
    complain_of_shortage(resolution, claim, missing);
    /* The promise stands, so that the engine shrinks every guarantee and not just the last. */
    if (parent == NO_ID && claim->pools->len)
        resolution->owned[cell(resolution, claim->team, g_array_index(claim->pools, PoolId, 0))] +=
            missing;
}

static void deal_guarantees(Resolution *resolution)
{
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    const Catalog *catalog = resolution->catalog;
    for (PoolId pool = 0; pool < resolution->pool_count; pool++) {
        TeamId team = catalog_pool_team(catalog, pool);
        for (; team != NO_ID; team = catalog_team(catalog, team)->parent)
            resolution->owned[cell(resolution, team, pool)] = catalog_pool_gpus(catalog, pool);
        resolution->owned[cell(resolution, NO_ID, pool)] = catalog_pool_gpus(catalog, pool);
    }
    for (TeamId team = 0; team < (TeamId)resolution->config.team_count; team++)
        add_claims(resolution, team, claims);
    g_array_sort(claims, compare_claims); /* stable */
    for (guint i = 0; i < claims->len; i++)
        deal(resolution, &g_array_index(claims, Claim, i));
}

/* A lend limit holds in each pool that it is about; where several do, the lowest. */
static const GArray *resolve_guarantees(Resolution *resolution, TeamId team)
{
    GArray *guarantees = keep(resolution, g_array_new(FALSE, FALSE, sizeof(Guarantee)));
    for (PoolId pool = 0; pool < resolution->pool_count; pool++) {
        Guarantee guarantee = {pool, resolution->owned[cell(resolution, team, pool)], UNLIMITED,
                               resolution_shape(resolution, team, pool)};
        g_array_append_val(guarantees, guarantee);
    }
    const GArray *lend_limits = catalog_team(resolution->catalog, team)->lend_limit;
    for (guint i = 0; i < lend_limits->len; i++) {
        const PolicyAmount *amount = &g_array_index(lend_limits, PolicyAmount, i);
        const GArray *pools = find_limited_pools(resolution, team, amount);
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
        owned += resolution->owned[cell(resolution, team, g_array_index(pools, PoolId, i))];
    if (limit->gpu_milli < owned * MILLI)
        resolution_complain(resolution, team, limit,
                            "its limit of %s is below the %" PRId64
                            " that it owns; a limit counts owned and "
                            "borrowed GPUs together, so raise it",
                            words_gpus(limit->gpu_milli).text, owned);
}

static const GArray *resolve_limits(Resolution *resolution, TeamId team, const GArray *amounts)
{
    GArray *limits = keep(resolution, g_array_new(FALSE, FALSE, sizeof(Limit)));
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        const GArray *pools = find_limited_pools(resolution, team, amount);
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
    GArray *specs = keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolSpec)));
    for (PoolId pool = 0; pool < resolution->pool_count; pool++)
        g_array_append_vals(specs, &(PoolSpec){MILLI, catalog_pool_team(resolution->catalog, pool)},
                            1);
    const GArray *costs = catalog_policy(resolution->catalog)->costs;
    for (guint i = 0; i < costs->len; i++) {
        const PolicyAmount *cost = &g_array_index(costs, PolicyAmount, i);
        const GArray *pools = find_pools(resolution, NO_ID, cost);
        for (guint j = 0; pools && j < pools->len; j++)
            g_array_index(specs, PoolSpec, g_array_index(pools, PoolId, j)).cost_milli =
                cost->gpu_milli;
    }
    return (const PoolSpec *)(void *)specs->data;
}

void resolution_add_booking(Resolution *resolution, const PolicyBooking *booking)
{
    PolicyAmount amount = {booking->model, booking->gpus * MILLI, booking->line};
    const GArray *pools = find_shared_pools(resolution, booking->team, &amount);
    if (!pools)
        return;
    g_autofree int64_t *unowned = g_new(int64_t, resolution->pool_count);
    for (PoolId pool = 0; pool < resolution->pool_count; pool++)
        unowned[pool] = left_to_hand(resolution, NO_ID, pool);
    int64_t granted = bookings_grant(resolution->bookings, booking, pools, unowned);
    GTimeZone *zone = catalog_policy(resolution->catalog)->timezone;
    const char *models[2];
    if (!booking->model && find_two_models(resolution->catalog, pools, models))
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
    deal_guarantees(resolution);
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
