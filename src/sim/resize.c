#include "sim/resize.h"

#include <inttypes.h>
#include <string.h>

#include "base/quantity.h"
#include "policy/model.h"

enum {
    MOST_NODES = 10000
};

/* Takes "12x", or a last "12", off the front. What starts otherwise is a model: "4090", "910B". */
static bool take_number(const char **text, bool may_be_last, int64_t most, int64_t *number,
                        GError **error)
{
    size_t digits = strspn(*text, "0123456789");
    char next = (*text)[digits];
    if (!digits || !(next ? g_ascii_tolower(next) == 'x' && (*text)[digits + 1] : may_be_last))
        return true;
    g_autofree char *word = g_strndup(*text, digits);
    *text += digits + (next != '\0');
    return quantity_parse_integer(word, 1, most, number, error);
}

bool node_change_parse(const char *text, bool is_removal, NodeChange *change, GError **error)
{
    *change = (NodeChange){0};
    if (!take_number(&text, true, MOST_NODES, &change->count, error) ||
        !take_number(&text, false, MOST_GPUS_PER_NODE, &change->gpus, error))
        return false;
    if (!change->count || strpbrk(text, "|,") || !g_utf8_validate(text, -1, NULL))
        return error_set(error, ERROR_INPUT,
                         "expected a number of nodes (2), with their model (2xH100), or with the "
                         "GPUs of each too (2x8xH100)");
    change->count *= is_removal ? -1 : 1;
    change->model = *text ? text : NULL;
    return true;
}

char *node_change_describe(const NodeChange *change)
{
    GString *words = g_string_new(NULL);
    g_string_printf(words, "%" PRId64 " %s ", ABS(change->count),
                    change->count > 0 ? "more" : "fewer");
    if (change->gpus)
        g_string_append_printf(words, "%" PRId64 " × ", change->gpus);
    if (change->model)
        g_string_append_printf(words, "%s ", change->model);
    g_string_append(words, ABS(change->count) == 1 ? "node" : "nodes");
    return g_string_free(words, FALSE);
}

static ModelMatch match_pool(PoolId pool, const Catalog *catalog, const char *asked)
{
    if (pool == NO_ID)
        return MATCH_NONE;
    return asked ? model_match(asked, catalog_pool_model(catalog, pool)) : MATCH_PART;
}

/* A recorded node may have several. */
static PoolId best_pool(const ClusterNode *node, const Catalog *catalog, const char *asked)
{
    PoolId best = node->pool;
    for (int64_t i = 0; node->pools && i < node->gpus; i++)
        if (match_pool(cluster_gpu_pool(node, i), catalog, asked) >
            match_pool(best, catalog, asked))
            best = cluster_gpu_pool(node, i);
    return best;
}

static ModelMatch match_model(const ClusterNode *node, const Catalog *catalog, const char *asked)
{
    return match_pool(best_pool(node, catalog, asked), catalog, asked);
}

static bool has_several_pools(const ClusterNode *node)
{
    for (int64_t i = 0; i < node->gpus; i++)
        if (cluster_gpu_pool(node, i) != node->pool && cluster_gpu_pool(node, i) != NO_ID)
            return true;
    return false;
}

static Millis time_gone(const ClusterNode *node)
{
    Millis gone = 0;
    for (guint i = 0; node->states && i < node->states->len; i++) {
        const NodeState *state = &g_array_index(node->states, NodeState, i);
        if (state->is_gone)
            gone += (i + 1 < node->states->len ? state[1].from : NEVER) - state->from;
    }
    return gone;
}

static int steadiest_last(const void *left, const void *right, void *cluster)
{
    Millis a = time_gone(cluster_node(cluster, *(const NodeId *)left));
    Millis b = time_gone(cluster_node(cluster, *(const NodeId *)right));
    return (a < b) - (a > b);
}

/* Of NodeId, in order, but first those that came or went: removing one would change little.
 * As elsewhere, a model's exact name finds only itself. */
static GArray *find_nodes(const Cluster *cluster, const Catalog *catalog, const char *model,
                          int64_t gpus)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(NodeId));
    ModelMatch best = MATCH_PART;
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const ClusterNode *node = cluster_node(cluster, id);
        ModelMatch match = match_model(node, catalog, model);
        if (match < best || (gpus && node->gpus != gpus))
            continue;
        if (match > best)
            g_array_set_size(found, 0);
        best = match;
        g_array_append_val(found, id);
    }
    g_array_sort_with_data(found, steadiest_last, (void *)cluster);
    return found;
}

static const ClusterNode *found_at(const Cluster *cluster, const GArray *found, guint index)
{
    return cluster_node(cluster, g_array_index(found, NodeId, index));
}

static bool check_one_kind(const Cluster *cluster, const Catalog *catalog, const GArray *found,
                           const NodeChange *change, GError **error)
{
    for (guint i = 1; i < found->len; i++) {
        const ClusterNode *a = found_at(cluster, found, 0);
        const ClusterNode *b = found_at(cluster, found, i);
        const char *models[] = {catalog_pool_model(catalog, a->pool),
                                catalog_pool_model(catalog, b->pool)};
        if ((!change->gpus && a->gpus != b->gpus) || g_ascii_strcasecmp(models[0], models[1]))
            return error_set(error, ERROR_INPUT,
                             "the cluster has several kinds of node; say which, as in '%" PRId64
                             "x%" PRId64 "x%s' or '%" PRId64 "x%" PRId64 "x%s'",
                             ABS(change->count), a->gpus, models[0], ABS(change->count), b->gpus,
                             models[1]);
    }
    return true;
}

static int highest_first(const void *left, const void *right)
{
    return *(const NodeId *)right - *(const NodeId *)left;
}

static bool remove_nodes(Cluster *cluster, Catalog *catalog, GArray *found, int64_t count,
                         GError **error)
{
    if (count > found->len)
        return error_set(error, ERROR_INPUT, "the cluster has only %u of that kind", found->len);
    if (count == cluster_node_count(cluster))
        return error_set(error, ERROR_INPUT, "no node would be left");
    g_array_remove_range(found, 0, found->len - (guint)count);
    /* Each removal renumbers the nodes after it. */
    g_array_sort(found, highest_first);
    for (guint i = 0; i < found->len; i++) {
        const ClusterNode *node = found_at(cluster, found, i);
        for (int64_t gpu = 0; gpu < node->gpus; gpu++) {
            PoolId pool = cluster_gpu_pool(node, gpu);
            if (pool != NO_ID)
                catalog_add_gpus(catalog, node->name, catalog_pool_model(catalog, pool),
                                 catalog_pool_memory_mib(catalog, pool), -1);
        }
        cluster_remove_node(cluster, g_array_index(found, NodeId, i));
    }
    return true;
}

static int64_t in_proportion(int64_t amount, int64_t gpus, const ClusterNode *like)
{
    return amount == UNLIMITED ? UNLIMITED : amount * gpus / like->gpus;
}

/* `like` is a copy, since adding moves the cluster's own. */
static void add_nodes(Cluster *cluster, Catalog *catalog, const NodeChange *change,
                      ClusterNode like)
{
    bool is_known = like.pool != NO_ID;
    const char *model = is_known ? catalog_pool_model(catalog, like.pool) : change->model;
    int64_t memory_mib = is_known ? catalog_pool_memory_mib(catalog, like.pool) : 0;
    int64_t gpus = change->gpus ? change->gpus : like.gpus;
    for (int64_t i = 1; i <= change->count; i++) {
        ClusterNode node = {.name = g_strdup_printf("(added %" PRId64 ")", i),
                            .gpus = gpus,
                            .cpu_milli = in_proportion(like.cpu_milli, gpus, &like),
                            .memory_mib = in_proportion(like.memory_mib, gpus, &like),
                            .down_at = NEVER,
                            .up_at = NEVER,
                            .drains = g_array_new(FALSE, FALSE, sizeof(Drain)),
                            .domains = g_array_new(FALSE, FALSE, sizeof(int32_t))};
        if (is_known)
            g_array_append_vals(node.domains, like.domains->data, like.domains->len);
        node.pool = catalog_add_gpus(catalog, node.name, model, memory_mib, gpus);
        cluster_add_node(cluster, &node);
    }
}

bool cluster_resize(Cluster *cluster, Catalog *catalog, const NodeChange *change,
                    GPtrArray *warnings, GError **error)
{
    g_autoptr(GArray) found = find_nodes(cluster, catalog, change->model, change->gpus);
    if (!found->len && change->count > 0) {
        g_array_unref(found);
        found = find_nodes(cluster, catalog, change->model, 0);
    }
    if (!check_one_kind(cluster, catalog, found, change, error))
        return false;
    if (change->count < 0)
        return remove_nodes(cluster, catalog, found, -change->count, error);
    if (found->len) {
        ClusterNode like = *found_at(cluster, found, found->len - 1);
        if (has_several_pools(&like) && !change->gpus)
            return error_set(error, ERROR_INPUT,
                             "%s has GPUs of several kinds; say what to add, as in '%" PRId64
                             "x8x%s'",
                             like.name, change->count, catalog_pool_model(catalog, like.pool));
        like.pool = best_pool(&like, catalog, change->model);
        add_nodes(cluster, catalog, change, like);
        return true;
    }
    if (!change->gpus)
        return error_set(error, ERROR_INPUT,
                         "the cluster has no such node to copy; give the GPUs of each, as in "
                         "'%" PRId64 "x8x%s'",
                         change->count, change->model ? change->model : "H100");
    g_ptr_array_add(warnings, g_strdup_printf("the cluster has no %s yet, so only jobs that accept "
                                              "any model, or name this one, can use the new nodes",
                                              change->model));
    add_nodes(cluster, catalog, change,
              (ClusterNode){.pool = NO_ID, .cpu_milli = UNLIMITED, .memory_mib = UNLIMITED});
    return true;
}
