#include "engine/standing.h"

#include "engine/job.h"
#include "engine/layout.h"
#include "engine/space.h"
#include "engine/usage.h"

static int64_t count_ahead(GTree *jobs, const Job *job)
{
    int64_t count = 0;
    Job *other;
    EACH_JOB(other, jobs)
        count += other->team == job->team && !job_is_keeper(other) && job_compare(other, job) < 0;
    return count;
}

int64_t engine_place_in_line(const Engine *engine, JobId id)
{
    const Job *job = job_find(engine, id);
    g_assert(job && job->phase <= PHASE_CLAIMING);
    int64_t place = 1 + count_ahead(engine->claims, job);
    Job *head;
    EACH_JOB(head, job->team->heads)
        place += count_ahead(head->line->jobs, job);
    return place;
}

Reason engine_renew_reason(Engine *engine, JobId id, Reason reason)
{
    layout_refresh(engine);
    const Job *job = job_find(engine, id);
    bool is_limit = reason.code == REASON_TEAM_LIMIT || reason.code == REASON_USER_LIMIT;
    for (size_t i = 0; is_limit && i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        Breach breach;
        if (pool && (reason.pool == NO_ID || reason.pool == pool->id) &&
            usage_find_breach(engine, job, pool, AT_PRESENT, &breach))
            return usage_breach_reason(job, &breach, AT_PRESENT);
    }
    return reason;
}

GArray *engine_usable_pools(Engine *engine, JobId id)
{
    layout_refresh(engine);
    const Job *job = job_find(engine, id);
    g_assert(job);
    GArray *pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        if (pool && pool->gpus && job_may_use(job, pool))
            g_array_append_val(pools, pool->id);
    }
    return pools;
}

GArray *engine_guaranteed_jobs(const Engine *engine, TeamId team, PoolId pool)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    Job *job;
    EACH_JOB(job, team_at(engine, team)->placed[TIER_GUARANTEED])
        if (pool_id(job->pool) == pool && !job_is_keeper(job))
            g_array_append_val(ids, job->spec.id);
    return ids;
}

Idleness engine_idleness(Engine *engine, PoolId pool)
{
    layout_refresh(engine);
    const Pool *found = pool_at(engine, pool);
    Idleness idle = {.milli = found->idle_milli[NOW]};
    for (const Bank *bank = NULL; (bank = space_next_idle_bank(found, bank));) {
        idle.node_count += bank->idle_milli[NOW] > 0;
        idle.most_milli = MAX(idle.most_milli, bank->idle_milli[NOW]);
    }
    return idle;
}
