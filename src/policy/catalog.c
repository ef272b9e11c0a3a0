/* The names of pools, teams and users. resolve.c has the part that applies the policy. */
#include "policy/catalog.h"

#include <inttypes.h>

#include "policy/model.h"

typedef struct {
    const char *model;
    const char *long_name; /* with its memory */
    int64_t gpu_memory_mib;
    int64_t gpus;
    bool shares_model;
} Pool;

struct Catalog {
    Policy *policy;
    GArray *pools;
    GHashTable *user_ids;
    GStringChunk *names;
};

Catalog *catalog_create(Policy *policy)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){.policy = policy,
                         .pools = g_array_new(FALSE, FALSE, sizeof(Pool)),
                         .user_ids = g_hash_table_new(g_str_hash, g_str_equal),
                         .names = g_string_chunk_new(1024)};
    return catalog;
}

void catalog_destroy(Catalog *catalog)
{
    if (!catalog)
        return;
    g_string_chunk_free(catalog->names);
    g_hash_table_unref(catalog->user_ids);
    g_array_unref(catalog->pools);
    policy_destroy(catalog->policy);
    g_free(catalog);
}

const Policy *catalog_policy(const Catalog *catalog)
{
    return catalog->policy;
}

static Pool *pool_at(const Catalog *catalog, PoolId pool)
{
    g_assert(pool >= 0 && (guint)pool < catalog->pools->len);
    return &g_array_index(catalog->pools, Pool, pool);
}

static PoolId add_pool(Catalog *catalog, const char *model, int64_t gpu_memory_mib)
{
    g_autofree char *long_name = gpu_memory_mib
                                     ? g_strdup_printf("%s %" PRId64 "MiB", model, gpu_memory_mib)
                                     : g_strdup_printf("%s (memory unknown)", model);
    Pool pool = {.model = g_string_chunk_insert(catalog->names, model),
                 .long_name = g_string_chunk_insert(catalog->names, long_name),
                 .gpu_memory_mib = gpu_memory_mib};
    PoolId id = (PoolId)catalog->pools->len;
    for (PoolId other = 0; other < id; other++)
        if (g_ascii_strcasecmp(pool_at(catalog, other)->model, model) == 0)
            pool.shares_model = pool_at(catalog, other)->shares_model = true;
    g_array_append_val(catalog->pools, pool);
    return id;
}

static PoolId find_or_add_pool(Catalog *catalog, const char *model, int64_t gpu_memory_mib)
{
    for (PoolId id = 0; id < (PoolId)catalog->pools->len; id++) {
        const Pool *pool = pool_at(catalog, id);
        if (pool->gpu_memory_mib == gpu_memory_mib && g_ascii_strcasecmp(pool->model, model) == 0)
            return id;
    }
    return add_pool(catalog, model, gpu_memory_mib);
}

PoolId catalog_add_gpus(Catalog *catalog, const char *model, int64_t gpu_memory_mib, int64_t gpus)
{
    PoolId id = find_or_add_pool(catalog, model, gpu_memory_mib);
    pool_at(catalog, id)->gpus += gpus;
    return id;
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
    return found->shares_model ? found->long_name : found->model;
}

static ModelMatch match_pool(const Pool *pool, const char *asked)
{
    ModelMatch by_model = model_match(asked, pool->model);
    return by_model == MATCH_NONE ? model_match(asked, pool->long_name) : by_model;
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
    PoolId count = (PoolId)catalog->pools->len;
    ModelMatch best = MATCH_PART;
    for (PoolId id = 0; id < count; id++)
        if (match_pool(pool_at(catalog, id), asked) == MATCH_EXACT)
            best = MATCH_EXACT;
    for (PoolId id = 0; id < count; id++)
        if (match_pool(pool_at(catalog, id), asked) == best)
            append_once(pools, id);
}

GArray *catalog_find_pools(const Catalog *catalog, const char *models, GError **error)
{
    g_autoptr(GArray) pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    g_auto(GStrv) choices = g_strsplit(models, "|", -1);
    for (char **choice = choices; *choice; choice++)
        append_best_matches(catalog, *choice, pools);
    if (pools->len)
        return g_steal_pointer(&pools);
    g_autofree const char **names = g_new0(const char *, catalog->pools->len + 1);
    for (PoolId id = 0; id < (PoolId)catalog->pools->len; id++)
        names[id] = catalog_pool_name(catalog, id);
    g_autofree char *suggestion = model_suggest(models, names);
    error_set(error, ERROR_INPUT, "no GPU is of model '%.60s'; %s", models, suggestion);
    return NULL;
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
    policy_add_team(catalog->policy, name);
    return (TeamId)catalog_team_count(catalog) - 1;
}

UserId catalog_user(Catalog *catalog, const char *name)
{
    if (!name || !*name)
        return NO_ID;
    void *known = NULL;
    if (g_hash_table_lookup_extended(catalog->user_ids, name, NULL, &known))
        return GPOINTER_TO_INT(known);
    UserId id = (UserId)g_hash_table_size(catalog->user_ids);
    g_hash_table_insert(catalog->user_ids, g_string_chunk_insert(catalog->names, name),
                        GINT_TO_POINTER(id));
    return id;
}
