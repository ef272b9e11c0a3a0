#include "engine/request.h"

#include "engine/job.h"
#include "engine/plan.h"
#include "engine/sieve.h"
#include "engine/team.h"

static void request_destroy(void *data)
{
    Request *request = data;
    job_destroy(request->sample);
    g_free(request);
}

GHashTable *request_create_table(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 request_destroy);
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

/* An empty one or, if there is none, each in turn. */
static size_t choose_slot(Engine *engine)
{
    size_t *slot = &engine->last_request_slot;
    for (size_t tries = 0; tries < REQUEST_SLOTS; tries++) {
        *slot = *slot % (REQUEST_SLOTS - 1) + 1;
        if (!engine->request_slots[*slot])
            break;
    }
    return *slot;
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
        request->sample = job_create(engine, spec);
        request->refusal.round = NO_ROUND;
        request->slot = choose_slot(engine);
        GSList **slot = &engine->request_slots[request->slot];
        *slot = g_slist_prepend(*slot, request);
        g_hash_table_insert(engine->requests, request->key, request);
    }
    request->line_count++;
    return request;
}

void request_release(Engine *engine, Request *request)
{
    if (!request || --request->line_count)
        return;
    GSList **slot = &engine->request_slots[request->slot];
    *slot = g_slist_remove(*slot, request);
    g_hash_table_remove(engine->requests, request->key);
}

/* In every pool that the job accepts, for `count` of its replicas. */
static bool lacks_banks(const Engine *engine, const Job *job, View view, int32_t count)
{
    const PodSet set = {count, job->spec.sets->each};
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        if (!pool ||
            !sieve_are_too_few(pool, sieve_count_banks(pool, view, set.each.gpu_milli), &set))
            return false;
    }
    return true;
}

static void sift(const Engine *engine, const Job *job, Findings *findings)
{
    int32_t count = job->spec.sets->count;
    if ((!plan_may_fill_claims(engine, job) && lacks_banks(engine, job, VIEW_SOON, count)) ||
        lacks_banks(engine, job, VIEW_NOW, count))
        findings->no_free_room = engine->turn;
    View by_yielding = job->spec.class == CLASS_STANDARD ? VIEW_WITHOUT_OPPORTUNISTIC : VIEW_SOON;
    if (lacks_banks(engine, job, by_yielding, count))
        findings->no_room_by_yielding = engine->turn;
    if (lacks_banks(engine, job, by_yielding, 1))
        findings->no_room_for_one = engine->turn;
}

Findings *request_findings(const Engine *engine, Request *request)
{
    Findings *findings = &request->findings;
    if (request->sifted != engine->turn)
        sift(engine, request->sample, findings);
    request->sifted = engine->turn;
    if (findings->no_room_by_yielding == engine->turn && request->sample->replica_count == 1)
        findings->no_room_for_one = engine->turn;
    return findings;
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
