/* What callers may ask about the state. */
#include "engine/bookings.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/layout.h"
#include "engine/refusal.h"

bool engine_has_job(const Engine *engine, JobId id)
{
    return job_find(engine, id);
}

JobStatus engine_job(Engine *engine, JobId id)
{
    layout_refresh(engine);
    const Job *job = job_find(engine, id);
    g_assert(job);
    if (job->line)
        refusal_renew_for_round(engine, job->line);
    JobStatus status = {.state = JOB_WAITING,
                        .pool = NO_ID,
                        .replica_count = job->replica_count,
                        .has_place = job->phase == PHASE_CLAIMING,
                        .reason = explain_wait(engine, job),
                        .ownership = explain_ownership(engine, job)};
    if (job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING) {
        status.state = job->phase == PHASE_RUNNING ? JOB_RUNNING : JOB_STOPPING;
        status.tier = job->tier;
        status.pool = pool_id(job->pool);
    }
    return status;
}

Placement engine_job_replica(const Engine *engine, JobId id, size_t replica)
{
    const Job *job = job_find(engine, id);
    g_assert(job && job->phase != PHASE_QUEUED && replica < job->replica_count);
    const Replica *placed = &job->replicas[replica];
    return (Placement){placed->node->id, placed->cards, placed->card_count};
}

static int lower_id_first(const void *a, const void *b)
{
    return ORDER(*(const JobId *)a, *(const JobId *)b);
}

GArray *engine_jobs_on(const Engine *engine, NodeId node)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    const Job *last = NULL;
    EACH(Replica, replica, node_at(engine, node)->replicas) {
        if (replica->job != last && replica->job->phase != PHASE_CLAIMING)
            g_array_append_val(ids, replica->job->spec.id);
        last = replica->job;
    }
    g_array_sort(ids, lower_id_first);
    return ids;
}

bool engine_gpu_is_idle(const Engine *engine, NodeId node, size_t gpu)
{
    const Node *found = node_at(engine, node);
    return gpu >= found->card_count || found->cards[gpu].free_milli[NOW] == MILLI;
}

PoolStatus engine_pool(Engine *engine, PoolId id)
{
    layout_refresh(engine);
    const Pool *pool = pool_at(engine, id);
    return (PoolStatus){pool->gpus, pool->healthy_gpus, pool->promised_gpus, pool->idle_milli[NOW]};
}

TeamStatus engine_team(Engine *engine, TeamId team, PoolId pool)
{
    layout_refresh(engine);
    const Account *account = account_of(team_at(engine, team), pool_at(engine, pool));
    int64_t running_milli[TIER_COUNT] = {account->used_milli[0], account->used_milli[1]};
    EACH(Job, claim, engine->claims)
        if (claim->team == account->team && claim->pool == account->pool)
            running_milli[claim->tier] -= claim->gpu_milli;
    int64_t stopping_milli = 0;
    Job *victim;
    EACH_JOB(victim, engine->stopping)
        if (victim->team == account->team && victim->pool == account->pool)
            stopping_milli += victim->gpu_milli;
    int64_t early_gpus = bookings_not_begun_gpus(engine, account);
    return (TeamStatus){account->promised_gpus,
                        account->owned_gpus - early_gpus,
                        running_milli[TIER_GUARANTEED],
                        running_milli[TIER_BORROWED],
                        stopping_milli,
                        account->booked_gpus - early_gpus};
}

GArray *engine_private_cluster(Engine *engine, TeamId team, PoolId pool)
{
    layout_refresh(engine);
    Cells cells = account_of(team_at(engine, team), pool_at(engine, pool))->promised_cells;
    GArray *holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
    for (size_t i = 0; i < cells.count; i++) {
        Holding holding = {(int32_t)(cells.items[i].size.gpu_milli / MILLI),
                           cells.items[i].whole_node};
        g_array_append_val(holdings, holding);
    }
    return holdings;
}
