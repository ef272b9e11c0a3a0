#include "service/promise_diff.h"

#include "policy/words.h"
#include "service/access.h"

typedef struct {
    int replicas;
    int gpus; /* of each */
} JobShape;

static TeamId find_declared(Promises promises, const char *name)
{
    TeamId team = catalog_find_team(promises.catalog, name, NULL);
    return team != NO_ID && access_team_is_declared(catalog_team(promises.catalog, team)) ? team
                                                                                          : NO_ID;
}

static int count_room(Promises promises, TeamId team, PoolId pool, int gpus)
{
    g_autoptr(GArray) holdings = engine_private_cluster(promises.engine, team, pool);
    int replicas = 0;
    for (guint i = 0; i < holdings->len; i++)
        replicas += g_array_index(holdings, Holding, i).gpus / gpus;
    return replicas;
}

static JobShape largest_job(Promises promises, TeamId team, PoolId pool)
{
    g_autoptr(GArray) holdings = engine_private_cluster(promises.engine, team, pool);
    int gpus = holdings->len ? g_array_index(holdings, Holding, 0).gpus : 0;
    return (JobShape){gpus ? count_room(promises, team, pool, gpus) : 0, gpus};
}

/* A policy may put the same GPUs in another pool, so any of their kind will do. */
static bool still_fits(JobShape job, Promises before, PoolId old, Promises after, TeamId team)
{
    const char *model = catalog_pool_model(before.catalog, old);
    int64_t memory_mib = catalog_pool_memory_mib(before.catalog, old);
    for (PoolId pool = 0; team != NO_ID && pool < (PoolId)catalog_pool_count(after.catalog); pool++)
        if (g_ascii_strcasecmp(catalog_pool_model(after.catalog, pool), model) == 0 &&
            catalog_pool_memory_mib(after.catalog, pool) == memory_mib &&
            count_room(after, team, pool, job.gpus) >= job.replicas)
            return true;
    return false;
}

static bool largest_job_shrinks(Promises before, TeamId old, Promises after, TeamId new)
{
    for (PoolId pool = 0; old != NO_ID && pool < (PoolId)catalog_pool_count(before.catalog);
         pool++) {
        JobShape job = largest_job(before, old, pool);
        if (job.gpus && !still_fits(job, before, pool, after, new))
            return true;
    }
    return false;
}

static json_t *promises_view(Promises promises, TeamId team)
{
    if (team == NO_ID)
        return json_null();
    json_t *list = json_array();
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(promises.catalog); pool++) {
        json_int_t gpus = engine_team(promises.engine, team, pool).promised_gpus;
        if (!gpus)
            continue;
        JobShape job = largest_job(promises, team, pool);
        g_autofree char *message = words_promise(promises.engine, team, pool);
        json_array_append_new(list, json_pack("{so sI s{si si} ss}", "pool",
                                              json_text(catalog_pool_name(promises.catalog, pool)),
                                              "gpus", gpus, "largest_job", "replicas", job.replicas,
                                              "gpus", job.gpus, "message", message));
    }
    return list;
}

static json_t *team_view(Promises before, Promises after, const char *name)
{
    TeamId old = find_declared(before, name);
    TeamId new = find_declared(after, name);
    return json_pack("{so so so sb}", "name", json_text(name), "before", promises_view(before, old),
                     "after", promises_view(after, new), "largest_job_shrinks",
                     largest_job_shrinks(before, old, after, new));
}

static json_t *teams_view(Promises before, Promises after)
{
    json_t *teams = json_array();
    for (TeamId team = 0; team < (TeamId)catalog_team_count(before.catalog); team++) {
        const char *name = catalog_team(before.catalog, team)->name;
        if (find_declared(before, name) != NO_ID)
            json_array_append_new(teams, team_view(before, after, name));
    }
    for (TeamId team = 0; team < (TeamId)catalog_team_count(after.catalog); team++) {
        const char *name = catalog_team(after.catalog, team)->name;
        if (find_declared(after, name) != NO_ID && find_declared(before, name) == NO_ID)
            json_array_append_new(teams, team_view(before, after, name));
    }
    return teams;
}

json_t *promise_diff(Promises before, Promises after)
{
    g_autoptr(GPtrArray) problems = catalog_problems(after.catalog);
    json_t *warnings = json_array();
    for (guint i = 0; i < problems->len; i++)
        json_array_append_new(warnings, json_text(problems->pdata[i]));
    return json_pack("{so so}", "teams", teams_view(before, after), "warnings", warnings);
}
