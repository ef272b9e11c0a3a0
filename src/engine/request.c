#include "engine/request.h"

#include "engine/job.h"
#include "engine/team.h"

GHashTable *request_create_table(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 g_free);
}

static GBytes *key_of(const JobSpec *spec)
{
    Resources each = spec->sets->each;
    const int64_t numbers[] = {spec->class,    spec->time_limit,  spec->never_preempts,
                               each.gpu_milli, each.cpu_milli,    each.memory_mib,
                               each.alone,     spec->sets->count, spec->pools_are_equal};
    GByteArray *key =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)numbers, sizeof numbers);
    g_byte_array_append(key, (const guint8 *)spec->pools, spec->pool_count * sizeof *spec->pools);
    return g_byte_array_free_to_bytes(key);
}

Request *request_acquire(Engine *engine, const Job *job)
{
    /* Unlike members are packed by scores, which depend on the team. */
    const JobSpec *spec = &job->spec;
    if (spec->set_count > 1 || spec->sets->constraint || spec->is_extra ||
        spec->topology.need != TOGETHER_ANYWHERE || job_has_lost_too_much(engine, job))
        return NULL;
    g_autoptr(GBytes) key = key_of(spec);
    Request *request = g_hash_table_lookup(engine->requests, key);
    if (!request) {
        request = g_new0(Request, 1);
        request->key = g_bytes_ref(key);
        g_hash_table_insert(engine->requests, request->key, request);
    }
    request->line_count++;
    return request;
}

void request_release(Engine *engine, Request *request)
{
    if (request && !--request->line_count)
        g_hash_table_remove(engine->requests, request->key);
}

bool request_depends_on_team(const Engine *engine, const Team *team)
{
    EACH(Pool, pool, engine->pools)
        if (pool->spec.dedicated_to != NO_ID ||
            account_of(engine->root, pool)->withheld[WHEN_IDLE].by_children_milli ||
            account_of(engine->root, pool)->withheld[AT_PRESENT].by_children_milli)
            return true;
    for (const Team *above = team; above->parent; above = above->parent)
        if (above->restraint)
            return true;
    return team->spec.user_limit_count || team_is_under_limit(team);
}
