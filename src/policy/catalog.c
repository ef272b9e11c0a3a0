/* The names of pools, teams and users. pool_choice.c finds pools by name, and resolve.c applies the
 * policy to them. */
#include "policy/catalog.h"

#include <inttypes.h>

#include "policy/model.h"
#include "policy/pool.h"

struct Catalog {
    Policy *policy;
    GArray *pools;
    GHashTable *nodes;     /* by name: an array of int64_t, its GPUs by PoolId */
    GHashTable *slots;     /* by name: how many GPUs the node has, those of no known model too */
    GPtrArray *domain_ids; /* by level: a table like that of the users */
    GHashTable *user_ids;
    GStringChunk *names;
};

Catalog *catalog_create(Policy *policy)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog =
        (Catalog){.policy = policy,
                  .pools = g_array_new(FALSE, FALSE, sizeof(Pool)),
                  .nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                 (GDestroyNotify)g_array_unref),
                  .slots = g_hash_table_new(g_str_hash, g_str_equal),
                  .domain_ids = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                  .user_ids = g_hash_table_new(g_str_hash, g_str_equal),
                  .names = g_string_chunk_new(1024)};
    for (guint level = 0; level < policy->levels->len; level++)
        g_ptr_array_add(catalog->domain_ids, g_hash_table_new(g_str_hash, g_str_equal));
    return catalog;
}

void catalog_destroy(Catalog *catalog)
{
    if (!catalog)
        return;
    g_string_chunk_free(catalog->names);
    g_hash_table_unref(catalog->user_ids);
    g_ptr_array_unref(catalog->domain_ids);
    g_hash_table_unref(catalog->slots);
    g_hash_table_unref(catalog->nodes);
    g_array_unref(catalog->pools);
    policy_destroy(catalog->policy);
    g_free(catalog);
}

const Policy *catalog_policy(const Catalog *catalog)
{
    return catalog->policy;
}

Policy *catalog_edit_policy(Catalog *catalog)
{
    return catalog->policy;
}

static Pool *pool_at(const Catalog *catalog, PoolId pool)
{
    g_assert(pool >= 0 && (guint)pool < catalog->pools->len);
    return &g_array_index(catalog->pools, Pool, pool);
}

const Pool *catalog_pool(const Catalog *catalog, PoolId pool)
{
    return pool_at(catalog, pool);
}

static const char *intern(Catalog *catalog, const char *name)
{
    return name ? g_string_chunk_insert_const(catalog->names, name) : NULL;
}

static const char *name_to_show(Catalog *catalog, const Pool *pool, const char *model)
{
    g_autofree char *name = pool->team ? g_strdup_printf("%s of team %s", model, pool->team)
                            : pool->named_pool
                                ? g_strdup_printf("%s in %s", model, pool->named_pool)
                                : g_strdup(model);
    return intern(catalog, name);
}

/* Of `like`, only the model, the memory and what sets its nodes apart count. */
static PoolId find_or_add_pool(Catalog *catalog, const Pool *like)
{
    Pool pool = {.model = intern(catalog, like->model),
                 .gpu_memory_mib = like->gpu_memory_mib,
                 .team = intern(catalog, like->team),
                 .named_pool = intern(catalog, like->named_pool)};
    PoolId count = (PoolId)catalog->pools->len;
    for (PoolId id = 0; id < count; id++) {
        Pool *other = pool_at(catalog, id);
        if (g_ascii_strcasecmp(other->model, pool.model) != 0)
            continue;
        if (other->gpu_memory_mib != pool.gpu_memory_mib)
            pool.shares_model = other->shares_model = true;
        else if (other->team == pool.team && other->named_pool == pool.named_pool)
            return id;
    }
    g_autofree char *long_name =
        pool.gpu_memory_mib ? g_strdup_printf("%s %" PRId64 "MiB", pool.model, pool.gpu_memory_mib)
                            : g_strdup_printf("%s (memory unknown)", pool.model);
    pool.long_name = intern(catalog, long_name);
    pool.names[false] = name_to_show(catalog, &pool, pool.model);
    pool.names[true] = name_to_show(catalog, &pool, pool.long_name);
    g_array_append_val(catalog->pools, pool);
    return count;
}

static bool has_model(const PolicyPool *named, const char *model)
{
    for (char **asked = named->models; *asked; asked++)
        if (model_match(*asked, model) != MATCH_NONE || model_is_by_vendor(*asked, model))
            return true;
    return !*named->models;
}

/* The first team or, failing that, the first named pool that lists the node has it. */
static void set_apart(const Policy *policy, const char *node, Pool *pool)
{
    for (TeamId id = 0; id < (TeamId)policy->teams->len && !pool->team; id++)
        if (policy_names_node(policy_team(policy, id)->nodes, node))
            pool->team = policy_team(policy, id)->name;
    for (guint i = 0; i < policy->pools->len && !pool->team && !pool->named_pool; i++) {
        const PolicyPool *named = &g_array_index(policy->pools, PolicyPool, i);
        if (policy_names_node(named->nodes, node) && has_model(named, pool->model))
            pool->named_pool = named->name;
    }
}

void catalog_add_slots(Catalog *catalog, const char *node, int64_t slots)
{
    slots += GPOINTER_TO_INT(g_hash_table_lookup(catalog->slots, node));
    g_hash_table_insert(catalog->slots, (char *)intern(catalog, node), GINT_TO_POINTER(slots));
}

PoolId catalog_add_gpus(Catalog *catalog, const char *node, const char *model,
                        int64_t gpu_memory_mib, int64_t gpus)
{
    Pool like = {.model = model, .gpu_memory_mib = gpu_memory_mib};
    set_apart(catalog->policy, node, &like);
    PoolId id = find_or_add_pool(catalog, &like);
    pool_at(catalog, id)->gpus += gpus;
    catalog_add_slots(catalog, node, gpus);
    GArray *counts = g_hash_table_lookup(catalog->nodes, node);
    if (!counts) {
        counts = g_array_new(FALSE, TRUE, sizeof(int64_t));
        g_hash_table_insert(catalog->nodes, (char *)intern(catalog, node), counts);
    }
    g_array_set_size(counts, MAX(counts->len, (guint)id + 1));
    g_array_index(counts, int64_t, id) += gpus;
    return id;
}

/* Of GpuSpec. */
static GArray *list_gpus(const GArray *counts)
{
    GArray *gpus = g_array_new(FALSE, FALSE, sizeof(GpuSpec));
    for (PoolId pool = 0; pool < (PoolId)counts->len; pool++)
        for (int64_t i = 0; i < g_array_index(counts, int64_t, pool); i++)
            g_array_append_vals(gpus, &(GpuSpec){.pool = pool}, 1);
    return gpus;
}

void catalog_sketch_nodes(const Catalog *catalog, Engine *engine)
{
    g_autoptr(GList) nodes = g_hash_table_get_values(catalog->nodes);
    NodeId id = 0;
    for (const GList *node = nodes; node; node = node->next) {
        g_autoptr(GArray) gpus = list_gpus(node->data);
        NodeSpec spec = {UNLIMITED, UNLIMITED, (const GpuSpec *)(void *)gpus->data, gpus->len};
        engine_set_node(engine, id++, &spec);
    }
}

void catalog_inherit_pools(Catalog *catalog, const Catalog *from)
{
    for (PoolId id = 0; id < (PoolId)from->pools->len; id++)
        find_or_add_pool(catalog, pool_at(from, id));
}

TeamId catalog_pool_team(const Catalog *catalog, PoolId pool)
{
    const char *team = pool_at(catalog, pool)->team;
    return team && pool_at(catalog, pool)->gpus ? policy_find_team(catalog->policy, team, NULL)
                                                : NO_ID;
}

GArray *catalog_drains(const Catalog *catalog, const char *node)
{
    GArray *drains = g_array_new(FALSE, FALSE, sizeof(Drain));
    for (guint i = 0; i < catalog->policy->drains->len; i++) {
        const PolicyDrain *entry = &g_array_index(catalog->policy->drains, PolicyDrain, i);
        guint count = policy_names_node(entry->nodes, node) ? MAX(entry->gpus->len, 1) : 0;
        for (guint j = 0; j < count; j++) {
            Drain drain = {entry->gpus->len ? g_array_index(entry->gpus, int32_t, j) : NO_ID,
                           entry->from, entry->until};
            g_array_append_val(drains, drain);
        }
    }
    return drains;
}

/* -1 if the patterns find no node. */
static int32_t most_gpus_on(const Catalog *catalog, char *const *patterns)
{
    int32_t most = -1;
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, catalog->slots);
    for (void *name, *slots; g_hash_table_iter_next(&nodes, &name, &slots);)
        if (GPOINTER_TO_INT(slots) > most && policy_names_node(patterns, name))
            most = GPOINTER_TO_INT(slots);
    return most;
}

bool catalog_has_node(const Catalog *catalog, char *const *patterns)
{
    return most_gpus_on(catalog, patterns) >= 0;
}

bool catalog_check_drain(const Catalog *catalog, const PolicyDrain *drain, GError **error)
{
    for (char **pattern = drain->nodes; *pattern; pattern++)
        if (!catalog_has_node(catalog, (char *[]){*pattern, NULL}))
            return error_set(error, ERROR_INPUT, "no node with GPUs is called '%s'", *pattern);
    int32_t most = most_gpus_on(catalog, drain->nodes);
    for (guint i = 0; i < drain->gpus->len; i++)
        if (g_array_index(drain->gpus, int32_t, i) >= most)
            return error_set(error, ERROR_INPUT,
                             "there is no GPU %d to drain: they count from 0, and there are %d",
                             g_array_index(drain->gpus, int32_t, i), most);
    return drain->from < drain->until ||
           error_set(error, ERROR_INPUT, "a drain's until must come after its from");
}

size_t catalog_pool_count(const Catalog *catalog)
{
    return catalog->pools->len;
}

int64_t catalog_pool_gpus(const Catalog *catalog, PoolId pool)
{
    return pool_at(catalog, pool)->gpus;
}

int64_t catalog_pool_memory_mib(const Catalog *catalog, PoolId pool)
{
    return pool_at(catalog, pool)->gpu_memory_mib;
}

const char *catalog_pool_model(const Catalog *catalog, PoolId pool)
{
    return pool_at(catalog, pool)->model;
}

const char *catalog_pool_name(const Catalog *catalog, PoolId pool)
{
    const Pool *found = pool_at(catalog, pool);
    return found->names[found->shares_model];
}

size_t catalog_team_count(const Catalog *catalog)
{
    return catalog->policy->teams->len;
}

const PolicyTeam *catalog_team(const Catalog *catalog, TeamId team)
{
    g_assert(team >= 0 && (size_t)team < catalog_team_count(catalog));
    return policy_team(catalog->policy, team);
}

TeamId catalog_find_team(const Catalog *catalog, const char *name, GError **error)
{
    return policy_find_team(catalog->policy, name, error);
}

TeamId catalog_add_team(Catalog *catalog, const char *name)
{
    policy_add_undeclared_team(catalog->policy, name);
    return (TeamId)catalog_team_count(catalog) - 1;
}

static int32_t number_name(Catalog *catalog, GHashTable *ids, const char *name)
{
    if (!name || !*name)
        return NO_ID;
    void *known = NULL;
    if (g_hash_table_lookup_extended(ids, name, NULL, &known))
        return GPOINTER_TO_INT(known);
    int32_t id = (int32_t)g_hash_table_size(ids);
    g_hash_table_insert(ids, g_string_chunk_insert(catalog->names, name), GINT_TO_POINTER(id));
    return id;
}

UserId catalog_user(Catalog *catalog, const char *name)
{
    return number_name(catalog, catalog->user_ids, name);
}

int32_t catalog_domain(Catalog *catalog, int32_t level, const char *name)
{
    g_assert(level >= 0 && (guint)level < catalog->domain_ids->len);
    return number_name(catalog, catalog->domain_ids->pdata[level], name);
}
