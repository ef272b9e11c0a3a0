#include "replay/eras.h"

#include "base/order.h"
#include "replay/teams.h"

static const char *text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void add_drain(Policy *policy, const json_t *made)
{
    PolicyDrain *drain = policy_add_drain(policy);
    int32_t gpu = (int32_t)json_integer_value(json_object_get(made, "gpu"));
    g_strfreev(drain->nodes);
    drain->nodes = g_strdupv((char *[]){(char *)text(made, "node"), NULL});
    if (gpu >= 0)
        g_array_append_val(drain->gpus, gpu);
    drain->from = recorded_moment(made, "from_ms");
    drain->until = recorded_moment(made, "until_ms");
}

static bool add_booking(Policy *policy, const json_t *made, const GPtrArray *moves)
{
    const char *moved = teams_find_move(moves, &(RecordedJob){.team = text(made, "team")});
    const char *name = moved ? moved : text(made, "team");
    PolicyBooking booking = {.team = name ? policy_find_team(policy, name, NULL) : NO_ID,
                             .model = (char *)text(made, "model"),
                             .gpus = json_integer_value(json_object_get(made, "gpus")),
                             .from = recorded_moment(made, "from_ms"),
                             .until = recorded_moment(made, "until_ms")};
    if (booking.team != NO_ID)
        policy_add_booking(policy, &booking);
    return booking.team != NO_ID;
}

int64_t eras_add_arrangements(Policy *policy, const Recorded *recorded, const GPtrArray *moves)
{
    int64_t dropped = 0;
    for (size_t i = 0; i < json_array_size(recorded->arrangements); i++) {
        const json_t *made = json_array_get(recorded->arrangements, i);
        if (text(made, "node"))
            add_drain(policy, made);
        else
            dropped += !add_booking(policy, made, moves);
    }
    return dropped;
}

bool eras_add_teams(Catalog *catalog, const Recorded *recorded, GError **error)
{
    for (guint i = 0; i < recorded->policies->len; i++) {
        g_autoptr(Policy) policy =
            recorded_parse_policy(g_array_index(recorded->policies, RecordedValue, i).value, error);
        if (!policy)
            return false;
        for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
            const char *name = policy_team(policy, id)->name;
            if (id != policy->each_user && catalog_find_team(catalog, name, NULL) == NO_ID)
                catalog_add_team(catalog, name);
        }
    }
    return true;
}

/* ---- A catalog for one era. The engine needs its teams and pools to keep their ids. ---- */

/* For each of the catalog's teams, then for those left over, its place in the policy. */
static GArray *find_order(Policy *policy, const Catalog *catalog)
{
    const Policy *model = catalog_policy(catalog);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(TeamId));
    for (TeamId id = 0; id < (TeamId)model->teams->len; id++) {
        const char *name = policy_team(model, id)->name;
        TeamId found =
            id == model->each_user ? policy->each_user : policy_find_team(policy, name, NULL);
        if (found == NO_ID) {
            found = (TeamId)policy->teams->len;
            policy_add_undeclared_team(policy, name);
        }
        g_array_append_val(order, found);
    }
    if (policy->each_user != NO_ID && model->each_user == NO_ID)
        g_array_append_val(order, policy->each_user);
    return order;
}

static bool has_percentages(const Policy *policy)
{
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const GArray *amounts = policy_team(policy, id)->guarantee;
        for (guint i = 0; i < amounts->len; i++)
            if (g_array_index(amounts, PolicyAmount, i).is_percentage)
                return true;
    }
    return false;
}

static bool is_gone(const ClusterNode *node, Millis at)
{
    bool gone = false;
    for (guint i = 0; node->states && i < node->states->len; i++)
        if (g_array_index(node->states, NodeState, i).from <= at)
            gone = g_array_index(node->states, NodeState, i).is_gone;
    return gone;
}

/* False if the policy would put a GPU into another pool. A percentage is of the nodes that are
 * there at the time. */
static bool count_gpus(Catalog *era, Millis at, const Cluster *cluster, const Catalog *catalog)
{
    bool counts_all = !has_percentages(catalog_policy(era));
    catalog_inherit_pools(era, catalog);
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const ClusterNode *node = cluster_node(cluster, id);
        int64_t each = counts_all || !is_gone(node, at);
        for (int64_t i = 0; i < node->gpus; i++) {
            PoolId pool = cluster_gpu_pool(node, i);
            if (pool != NO_ID &&
                catalog_add_gpus(era, node->name, catalog_pool_model(catalog, pool),
                                 catalog_pool_memory_mib(catalog, pool), each) != pool)
                return false;
        }
    }
    return true;
}

typedef struct {
    Cluster *cluster;
    const Catalog *catalog;
    const Recorded *recorded;
    const GPtrArray *moves;
} Building;

/* Takes the policy over. NULL if it doesn't fit. */
static Catalog *create_catalog(const Building *building, Policy *policy, Millis at)
{
    eras_add_arrangements(policy, building->recorded, building->moves);
    g_autoptr(GArray) order = find_order(policy, building->catalog);
    policy_reorder_teams(policy, (const TeamId *)(void *)order->data);
    /* A pattern that is left over has done its work. */
    g_array_set_size(policy->teams, catalog_team_count(building->catalog));
    policy->each_user = policy->each_user < (TeamId)policy->teams->len ? policy->each_user : NO_ID;
    g_autoptr(Catalog) era = catalog_create(policy);
    return count_gpus(era, at, building->cluster, building->catalog) ? g_steal_pointer(&era) : NULL;
}

static void add_drains(const Cluster *cluster, const Catalog *era, Period span)
{
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const ClusterNode *node = cluster_node(cluster, id);
        g_autoptr(GArray) drains = catalog_drains(era, node->name);
        for (guint i = 0; i < drains->len; i++) {
            Drain drain = g_array_index(drains, Drain, i);
            drain = (Drain){drain.gpu, MAX(drain.from, span.from), MIN(drain.until, span.until)};
            if (drain.from < drain.until)
                g_array_append_val(node->drains, drain);
        }
    }
}

static void add_comings_and_goings(GArray *moments, const Cluster *cluster)
{
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const GArray *states = cluster_node(cluster, id)->states;
        for (guint i = 1; states && i < states->len; i++) {
            const NodeState *state = &g_array_index(states, NodeState, i);
            if (state->is_gone != state[-1].is_gone)
                g_array_append_val(moments, state->from);
        }
    }
}

/* While one policy holds. False if it doesn't fit. */
static bool add_reign(const Building *building, const Policy *policy, Period reign)
{
    const Recorded *recorded = building->recorded;
    g_autoptr(GArray) moments = g_array_new(FALSE, FALSE, sizeof(Millis));
    g_array_append_val(moments, reign.from);
    recorded_add_moments(moments, recorded->pauses);
    if (has_percentages(policy))
        add_comings_and_goings(moments, building->cluster);
    g_array_sort(moments, millis_compare);
    for (guint i = 0; i < moments->len; i++) {
        Millis at = g_array_index(moments, Millis, i);
        if (at < reign.from || at >= reign.until ||
            (i && at == g_array_index(moments, Millis, i - 1)))
            continue;
        Catalog *era = create_catalog(building, policy_copy(policy), at);
        if (!era)
            return false;
        if (at == reign.from)
            add_drains(building->cluster, era, reign);
        cluster_add_era(building->cluster,
                        (Era){at, era, json_is_true(recorded_value_at(recorded->pauses, at))});
    }
    return true;
}

void eras_add(Cluster *cluster, const Catalog *catalog, const Recorded *recorded, bool is_as_ran,
              const GPtrArray *moves, Assumptions *assumptions)
{
    Building building = {cluster, catalog, recorded, moves};
    for (NodeId id = 0; id < cluster_node_count(cluster); id++)
        g_array_set_size(cluster_node(cluster, id)->drains, 0);
    Period reign = {.until = recorded->period.from};
    int64_t skipped = 0;
    for (guint i = 0; is_as_ran && i + 1 < recorded->policies->len; i++) {
        const RecordedValue *value = &g_array_index(recorded->policies, RecordedValue, i);
        g_autoptr(Policy) policy = recorded_parse_policy(value->value, NULL);
        reign = (Period){reign.until, value[1].from};
        if (!add_reign(&building, policy, reign)) {
            skipped++;
            add_reign(&building, catalog_policy(catalog), reign);
        }
    }
    add_reign(&building, catalog_policy(catalog), (Period){reign.until, NEVER});
    assumptions_raise(assumptions, ASSUMED_POLICY_SKIPPED, skipped);
}
