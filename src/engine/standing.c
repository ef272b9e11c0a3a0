#include "engine/standing.h"

#include "engine/elastic.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/sieve.h"
#include "engine/usage.h"

static int64_t places_ahead(const Job *other, const Job *job)
{
    bool is_ahead =
        other->team == job->team && !job_is_keeper(other) && job_compare(other, job) < 0;
    return is_ahead ? 1 + other->left_out_behind : 0;
}

int64_t engine_place_in_line(const Engine *engine, JobId id)
{
    const Job *job = job_find(engine, id);
    g_assert(job && job->phase <= PHASE_CLAIMING);
    int64_t place = 1;
    EACH(Job, claim, engine->claims)
        place += places_ahead(claim, job);
    Job *head;
    Job *other;
    EACH_JOB(head, job->team->heads)
        EACH_JOB(other, head->line->jobs)
            place += places_ahead(other, job);
    return place;
}

GArray *engine_waiting_groups(const Engine *engine)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(WaitingGroup));
    EACH(Job, claim, engine->claims)
        if (!job_is_keeper(claim))
            g_array_append_vals(groups, &(WaitingGroup){claim->spec.id, 1}, 1);
    Job *job;
    EACH(Team, team, engine->teams)
        EACH_JOB(job, team->heads)
            g_array_append_vals(groups,
                                &(WaitingGroup){job->spec.id, g_tree_nnodes(job->line->jobs)}, 1);
    return groups;
}

static Reason renew_limit(const Engine *engine, const Job *job, Reason reason)
{
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        Breach breach;
        if (pool && (reason.pool == NO_ID || reason.pool == pool->id) &&
            usage_find_breach(engine, job, pool, AT_PRESENT, &breach))
            return usage_breach_reason(job, &breach, AT_PRESENT);
    }
    return reason;
}

/* A job isn't tried again when others take GPUs, since that can't help it. */
static Reason renew_lack_of_room(const Job *job, const Pool *pool, Reason reason)
{
    if (pool->idle_milli[NOW] < job->gpu_milli)
        reason = job_reason(job, REASON_NO_IDLE_GPUS, pool);
    if (reason.code == REASON_NO_IDLE_GPUS || reason.code == REASON_FRAGMENTED)
        reason.available = pool->idle_milli[NOW];
    if (reason.code == REASON_LEND_LIMIT) {
        int64_t idle_milli = MAX(pool->idle_milli[SOON], 0);
        reason.limit =
            MIN(usage_withheld_from(account_of(job->team, pool), AT_PRESENT), idle_milli);
        reason.available = idle_milli - reason.limit;
    }
    return reason;
}

Reason engine_renew_reason(Engine *engine, JobId id, Reason reason)
{
    layout_refresh(engine);
    const Job *job = job_find(engine, id);
    switch (reason.code) {
    case REASON_TEAM_LIMIT:
    case REASON_USER_LIMIT:
        return renew_limit(engine, job, reason);
    case REASON_LEND_LIMIT:
    case REASON_NO_IDLE_GPUS:
    case REASON_FRAGMENTED:
    case REASON_CPU_OR_MEMORY:
    case REASON_CONSTRAINTS:
    case REASON_TOPOLOGY:
        return reason.pool == NO_ID ? reason
                                    : renew_lack_of_room(job, pool_at(engine, reason.pool), reason);
    default:
        return reason;
    }
}

GArray *engine_usable_pools(Engine *engine, JobId id)
{
    layout_refresh(engine);
    const Job *job = job_find(engine, id);
    g_assert(job);
    GArray *pools = g_array_new(FALSE, FALSE, sizeof(PoolId));
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        const Pool *pool = job_pool(engine, job, i);
        bool suits_core =
            !elastic_running_core(engine, job) || elastic_may_run_in(engine, job, pool);
        if (pool && pool->gpus && job_may_use(job, pool) && suits_core)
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
    const BankSet *with_any = sieve_banks(found, VIEW_NOW, 1);
    for (const Bank *bank = NULL; (bank = sieve_next(found, with_any, bank));) {
        idle.node_count++;
        idle.most_milli = MAX(idle.most_milli, bank->idle_milli[NOW]);
    }
    return idle;
}
