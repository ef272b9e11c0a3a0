#include "replay/hardware.h"

#include "base/order.h"

/* A pod of another scheduler comes to a GPU, or leaves it. */
typedef struct {
    Millis at; /* first, for millis_compare() */
    int64_t index;
    int step;
} Visit;

typedef struct {
    const Recorded *recorded;
    Catalog *catalog;
    Cluster *cluster;
    GHashTable *visits; /* an array of Visit, by the name of the node */
    int64_t changed_nodes;
    int64_t nodes_with_strangers;
} Building;

static int64_t number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *model_of(const json_t *gpu)
{
    return json_string_value(json_object_get(gpu, "model"));
}

static void add_visits(GHashTable *visits, const RecordedJob *job, Period period)
{
    const RecordedRun *run = &g_array_index(job->runs, RecordedRun, job->runs->len - 1);
    for (size_t i = 0; i < json_array_size(job->gpus); i++) {
        const json_t *gpu = json_array_get(job->gpus, i);
        const char *node = json_string_value(json_object_get(gpu, "node"));
        if (!node)
            continue;
        if (!g_hash_table_contains(visits, node))
            g_hash_table_insert(visits, (char *)node, g_array_new(FALSE, FALSE, sizeof(Visit)));
        Visit both[] = {{MAX(run->from, period.from), number(gpu, "index"), 1},
                        {MAX(run->until, period.from), number(gpu, "index"), -1}};
        g_array_append_vals(g_hash_table_lookup(visits, node), both, G_N_ELEMENTS(both));
    }
}

static GHashTable *gather_visits(const Recorded *recorded)
{
    GHashTable *visits =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    guint count = recorded_is_watched(recorded) ? 0 : recorded->jobs->len;
    for (guint i = 0; i < count; i++) {
        const RecordedJob *job = &g_array_index(recorded->jobs, RecordedJob, i);
        if (job->gpus && job->runs->len)
            add_visits(visits, job, recorded->period);
    }
    return visits;
}

static size_t count_known_gpus(const json_t *node)
{
    const json_t *gpus = json_object_get(node, "gpus");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(gpus); i++)
        count += model_of(json_array_get(gpus, i)) != NULL;
    return count;
}

/* NULL if it was gone all along. */
static const json_t *find_widest(const GArray *values)
{
    const json_t *widest = NULL;
    for (guint i = 0; i < values->len; i++) {
        const json_t *value = g_array_index(values, RecordedValue, i).value;
        if (json_is_object(value) && count_known_gpus(value) >= count_known_gpus(widest))
            widest = value;
    }
    return widest;
}

static void add_gpus(ClusterNode *node, const json_t *gpus, Catalog *catalog)
{
    node->gpus = (int64_t)MIN(json_array_size(gpus), MOST_GPUS_PER_NODE);
    node->pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    for (int64_t i = 0; i < node->gpus; i++) {
        const json_t *gpu = json_array_get(gpus, i);
        PoolId pool = NO_ID;
        if (model_of(gpu))
            pool =
                catalog_add_gpus(catalog, node->name, model_of(gpu), number(gpu, "memory_mib"), 1);
        else
            catalog_add_slots(catalog, node->name, 1);
        g_array_append_val(node->pools, pool);
        node->pool = node->pool == NO_ID ? pool : node->pool;
    }
}

static GArray *find_domains(const json_t *labels, Catalog *catalog)
{
    const Policy *policy = catalog_policy(catalog);
    GArray *domains = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++) {
        const json_t *name = json_object_get(labels, policy_level(policy, level)->label);
        g_array_append_vals(domains,
                            &(int32_t){catalog_domain(catalog, level, json_string_value(name))}, 1);
    }
    return domains;
}

static bool lists(const json_t *indexes, int64_t index)
{
    for (size_t i = 0; i < json_array_size(indexes); i++)
        if (json_integer_value(json_array_get(indexes, i)) == index)
            return true;
    return false;
}

static GpuCondition find_condition(const json_t *usual, const json_t *gpu, bool is_taken)
{
    if (!model_of(gpu) || g_strcmp0(model_of(gpu), model_of(usual)) != 0 ||
        json_is_string(json_object_get(gpu, "fault")))
        return GPU_FAILED;
    return is_taken ? GPU_TAKEN : GPU_SOUND;
}

static void clear_state(void *state)
{
    g_free(((NodeState *)state)->gpus);
}

static GArray *list_moments(const Building *building, const char *name, const GArray *visits)
{
    GArray *moments = g_array_new(FALSE, FALSE, sizeof(Millis));
    g_array_append_val(moments, building->recorded->period.from);
    recorded_add_moments(moments, g_tree_lookup(building->recorded->nodes, name));
    recorded_add_moments(moments, g_tree_lookup(building->recorded->taken, name));
    for (guint i = 0; i < visits->len; i++)
        g_array_append_val(moments, g_array_index(visits, Visit, i).at);
    g_array_sort(moments, millis_compare);
    return moments;
}

static GArray *list_states(const Building *building, const ClusterNode *node, const json_t *usual)
{
    const GArray *values = g_tree_lookup(building->recorded->nodes, node->name);
    const GArray *taken = g_tree_lookup(building->recorded->taken, node->name);
    GArray *found = g_hash_table_lookup(building->visits, node->name);
    g_autoptr(GArray) visits =
        found ? g_array_ref(found) : g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_sort(visits, millis_compare);
    g_autoptr(GArray) moments = list_moments(building, node->name, visits);
    g_autofree int *visitors = g_new0(int, MOST_GPUS_PER_NODE);
    GArray *states = g_array_new(FALSE, FALSE, sizeof(NodeState));
    g_array_set_clear_func(states, clear_state);
    for (guint i = 0, visited = 0; i < moments->len; i++) {
        Millis at = g_array_index(moments, Millis, i);
        if (at == NEVER || (i && at == g_array_index(moments, Millis, i - 1)))
            continue;
        for (; visited < visits->len && g_array_index(visits, Visit, visited).at <= at; visited++) {
            const Visit *visit = &g_array_index(visits, Visit, visited);
            visitors[CLAMP(visit->index, 0, MOST_GPUS_PER_NODE - 1)] += visit->step;
        }
        const json_t *value = recorded_value_at(values, at);
        NodeState state = {at, json_is_true(json_object_get(value, "closed")),
                           !json_is_object(value), g_new(guint8, node->gpus)};
        for (int64_t j = 0; j < node->gpus; j++) {
            int64_t index =
                CLAMP(number(json_array_get(usual, j), "index"), 0, MOST_GPUS_PER_NODE - 1);
            state.gpus[j] = find_condition(
                json_array_get(usual, j), json_array_get(json_object_get(value, "gpus"), j),
                visitors[index] > 0 || lists(recorded_value_at(taken, at), index));
        }
        g_array_append_val(states, state);
    }
    return states;
}

static bool has_strangers(const GArray *taken)
{
    for (guint i = 0; taken && i < taken->len; i++)
        if (json_array_size(g_array_index(taken, RecordedValue, i).value))
            return true;
    return false;
}

static gboolean add_node(void *name, void *item, void *context)
{
    Building *building = context;
    const GArray *values = item;
    const json_t *widest = find_widest(values);
    if (!widest)
        return FALSE;
    const json_t *gpus = json_object_get(widest, "gpus");
    ClusterNode node = {.name = g_strdup(name),
                        .pool = NO_ID,
                        .cpu_milli = CLAMP(number(widest, "cpu_milli"), 0, UNLIMITED),
                        .memory_mib = CLAMP(number(widest, "memory_mib"), 0, UNLIMITED),
                        .down_at = NEVER,
                        .up_at = NEVER,
                        .drains = catalog_drains(building->catalog, name),
                        .domains =
                            find_domains(json_object_get(widest, "labels"), building->catalog)};
    add_gpus(&node, gpus, building->catalog);
    node.states = list_states(building, &node, gpus);
    cluster_add_node(building->cluster, &node);
    /* A new service notes its nodes a moment after its policy. */
    building->changed_nodes += values->len > 1 || g_array_index(values, RecordedValue, 0).from >
                                                      building->recorded->period.from + SECOND_MS;
    building->nodes_with_strangers += has_strangers(g_tree_lookup(building->recorded->taken, name));
    return FALSE;
}

Cluster *hardware_rebuild(const Recorded *recorded, Catalog *catalog, Assumptions *assumptions)
{
    g_autoptr(GHashTable) visits = gather_visits(recorded);
    Building building = {recorded, catalog, cluster_create(), visits};
    g_tree_foreach(recorded->nodes, add_node, &building);
    assumptions_raise(assumptions, ASSUMED_NODE_CHANGES, building.changed_nodes);
    assumptions_raise(assumptions, ASSUMED_STRANGERS, building.nodes_with_strangers);
    return building.cluster;
}
