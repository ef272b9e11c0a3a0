/* Deals out the guarantees. Each is taken from what its parent, or else the hardware, has left.
 * Parents go before their children, names that mean one pool before those that leave a choice, and
 * shapes before numbers; after that it is the order of the file, and of the pools. */
#include <inttypes.h>

#include "policy/amount_pools.h"
#include "policy/words.h"

/* One entry of a guarantee. */
typedef struct {
    TeamId team;
    int generation;
    const PolicyAmount *amount;
    const GArray *pools;
    int64_t gpus;
} Portion;

/* The guarantee is dealt all the same, so that a node of a new model takes away nobody's. */
static void check_model_is_clear(Resolution *resolution, const Portion *portion)
{
    const PolicyAmount *amount = portion->amount;
    const char *models[2];
    if (!amount->model && amount->gpu_milli &&
        amount_pools_are_mixed(resolution->catalog, portion->pools, models))
        resolution_complain(
            resolution, portion->team, amount,
            "there are several models (such as %s and %s), so say which it owns, as in "
            "guarantee: {%s: %s}",
            models[0], models[1], models[0], words_amount(amount).text);
}

/* So much of each of its pools, rounded down. */
static void add_percentage(Resolution *resolution, Portion portion, GArray *portions)
{
    const GArray *pools = portion.pools;
    for (guint i = 0; i < pools->len; i++) {
        PoolId pool = g_array_index(pools, PoolId, i);
        portion.pools = g_array_append_val(
            resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId))), pool);
        portion.gpus = catalog_pool_gpus(resolution->catalog, pool) * portion.amount->gpu_milli /
                       (100 * MILLI);
        g_array_append_val(portions, portion);
    }
}

static void add_portions(Resolution *resolution, TeamId id, GArray *portions)
{
    const PolicyTeam *team = catalog_team(resolution->catalog, id);
    Portion portion = {.team = id};
    for (TeamId up = team->parent; up != NO_ID; up = catalog_team(resolution->catalog, up)->parent)
        portion.generation++;
    for (guint i = 0; i < team->guarantee->len; i++) {
        portion.amount = &g_array_index(team->guarantee, PolicyAmount, i);
        portion.pools = amount_pools_to_own(resolution, id, portion.amount);
        if (portion.pools && portion.amount->is_percentage) {
            add_percentage(resolution, portion, portions);
        } else if (portion.pools) {
            check_model_is_clear(resolution, &portion);
            portion.gpus = portion.amount->gpu_milli / MILLI;
            g_array_append_val(portions, portion);
        }
    }
}

static int compare_portions(const void *left, const void *right)
{
    const Portion *a = left;
    const Portion *b = right;
    if (a->generation != b->generation)
        return a->generation - b->generation;
    return a->pools->len != b->pools->len ? (int)a->pools->len - (int)b->pools->len
                                          : !a->amount->shape.count - !b->amount->shape.count;
}

static void complain_of_shortage(Resolution *resolution, const Portion *portion, int64_t missing)
{
    TeamId parent = catalog_team(resolution->catalog, portion->team)->parent;
    int64_t supply = 0;
    for (guint i = 0; i < portion->pools->len; i++)
        supply += resolution->owned[resolution_cell(resolution, parent,
                                                    g_array_index(portion->pools, PoolId, i))];
    const PolicyAmount *amount = portion->amount;
    resolution_complain(
        resolution, portion->team, amount,
        "it is guaranteed %s%s%s, but %s has %" PRId64 ", of which other guarantees leave "
        "%" PRId64 "; lower a guarantee or add GPUs",
        words_gpus(portion->gpus * MILLI).text, amount->model ? " of " : "",
        amount->model ? amount->model : "", parent == NO_ID ? "the hardware" : "its parent", supply,
        portion->gpus - missing);
}

/* A shape is for one job, and a job runs in one pool: that which has most left. */
static void settle_shape(Resolution *resolution, Portion *portion, TeamId parent)
{
    PoolId best = g_array_index(portion->pools, PoolId, 0);
    for (guint i = 1; i < portion->pools->len; i++) {
        PoolId pool = g_array_index(portion->pools, PoolId, i);
        if (resolution_left(resolution, parent, pool) > resolution_left(resolution, parent, best))
            best = pool;
    }
    portion->pools = g_array_append_val(
        resolution_keep(resolution, g_array_new(FALSE, FALSE, sizeof(PoolId))), best);
    const PolicyAmount **shaped =
        &resolution->shaped[resolution_cell(resolution, portion->team, best)];
    if (*shaped)
        resolution_complain(resolution, portion->team, portion->amount,
                            "it has two shapes of %s; make one of them a plain number",
                            catalog_pool_name(resolution->catalog, best));
    else
        *shaped = portion->amount;
}

const PolicyAmount *resolution_shaped_entry(const Resolution *resolution, TeamId team, PoolId pool)
{
    return resolution->shaped[resolution_cell(resolution, team, pool)];
}

Shape resolution_shape(const Resolution *resolution, TeamId team, PoolId pool)
{
    const PolicyAmount *amount = resolution_shaped_entry(resolution, team, pool);
    if (!amount)
        return (Shape){0};
    Shape shape = amount->shape;
    shape.count = (int32_t)MIN(shape.count, resolution_left(resolution, team, pool) / shape.gpus);
    return shape;
}

static void deal(Resolution *resolution, Portion *portion)
{
    TeamId parent = catalog_team(resolution->catalog, portion->team)->parent;
    if (portion->amount->shape.count && portion->pools->len)
        settle_shape(resolution, portion, parent);
    int64_t missing = portion->gpus;
    for (guint i = 0; i < portion->pools->len; i++) {
        PoolId pool = g_array_index(portion->pools, PoolId, i);
        int64_t taken = MIN(missing, resolution_left(resolution, parent, pool));
        resolution->handed[resolution_cell(resolution, parent, pool)] += taken;
        resolution->owned[resolution_cell(resolution, portion->team, pool)] += taken;
        missing -= taken;
    }
    if (!missing)
        return;
    complain_of_shortage(resolution, portion, missing);
    /* The promise stands, so that the engine shrinks every guarantee and not just the last. */
    if (parent == NO_ID && portion->pools->len)
        resolution->owned[resolution_cell(resolution, portion->team,
                                          g_array_index(portion->pools, PoolId, 0))] += missing;
}

void resolution_deal_guarantees(Resolution *resolution)
{
    g_autoptr(GArray) portions = g_array_new(FALSE, FALSE, sizeof(Portion));
    const Catalog *catalog = resolution->catalog;
    for (PoolId pool = 0; pool < resolution->pool_count; pool++) {
        TeamId team = catalog_pool_team(catalog, pool);
        for (; team != NO_ID; team = catalog_team(catalog, team)->parent)
            resolution->owned[resolution_cell(resolution, team, pool)] =
                catalog_pool_gpus(catalog, pool);
        resolution->owned[resolution_cell(resolution, NO_ID, pool)] =
            catalog_pool_gpus(catalog, pool);
    }
    for (TeamId team = 0; team < (TeamId)resolution->config.team_count; team++)
        add_portions(resolution, team, portions);
    g_array_sort(portions, compare_portions); /* stable */
    for (guint i = 0; i < portions->len; i++)
        deal(resolution, &g_array_index(portions, Portion, i));
}
