#include "engine/filter.h"

#include "engine/job.h"
#include "engine/trial.h"

bool filter_allows(const Trial *trial, const Node *node, const PodSet *set)
{
    const Engine *engine = trial->engine;
    return !set->constraint ||
           engine->filter(engine->filter_context, set->constraint, node->id, trial);
}

bool filter_ever_allows(const Engine *engine, const Node *node, const PodSet *set)
{
    return !set->constraint ||
           engine->filter(engine->filter_context, set->constraint, node->id, NULL);
}

/* In the order in which they were placed, since each was allowed given those before it. */
bool filter_allows_claim(Engine *engine, Job *job, const Pool *pool, bool starts_now)
{
    Trial trial = {engine, job, starts_now, NULL, pool};
    size_t placed_count = job->placed_count;
    bool allowed = true;
    for (job->placed_count = 0; allowed && job->placed_count < placed_count; job->placed_count++) {
        const Replica *replica = &job->replicas[job->placing_order[job->placed_count]];
        allowed = filter_allows(&trial, replica->node, replica->set);
    }
    job->placed_count = placed_count;
    return allowed;
}

typedef struct {
    const Trial *trial;
    NodeId node;
    ArrivalVisitor visit;
    void *context;
} Visit;

static void visit_replica(const Visit *visit, const Replica *replica)
{
    const Job *job = replica->job;
    Arrival arrival = {job->spec.id, replica->set->constraint, replica->node->id,
                       pool_id(job == visit->trial->job ? visit->trial->pool : job->pool)};
    if (visit->node == NO_ID || visit->node == arrival.node)
        visit->visit(visit->context, &arrival);
}

static bool is_arriving(const Trial *trial, const Job *job)
{
    bool untold = job->phase == PHASE_RUNNING && job->started_in_pass == trial->engine->pass;
    return job != trial->job && !job_is_keeper(job) && (job->phase == PHASE_CLAIMING || untold) &&
           (job->counted || (untold && trial->starts_now)) &&
           !trial_is_leaving(trial, job->spec.id);
}

static void visit_job(const Visit *visit, const Job *job)
{
    for (size_t i = 0; job && is_arriving(visit->trial, job) && i < job->replica_count; i++)
        visit_replica(visit, &job->replicas[i]);
}

void trial_each_arrival(const Trial *trial, NodeId node, ArrivalVisitor visitor, void *context)
{
    const Engine *engine = trial->engine;
    Visit visit = {trial, node, visitor, context};
    for (size_t i = 0; i < trial->job->placed_count; i++)
        visit_replica(&visit, &trial->job->replicas[trial->job->placing_order[i]]);
    if (node != NO_ID) {
        EACH(Replica, replica, node_at(engine, node)->replicas)
            if (is_arriving(trial, replica->job))
                visit_replica(&visit, replica);
        return;
    }
    EACH(Job, claim, engine->claims)
        visit_job(&visit, claim);
    for (size_t i = 0; i < engine->decisions->len; i++) {
        const Decision *decision = &g_array_index(engine->decisions, Decision, i);
        if (decision->kind == DECISION_START)
            visit_job(&visit, job_find(engine, decision->job));
    }
}

JobId trial_job(const Trial *trial)
{
    return trial->job->spec.id;
}

PoolId trial_pool(const Trial *trial)
{
    return pool_id(trial->pool);
}

int32_t trial_first_gpu(const Trial *trial, NodeId id, PoolId pool)
{
    const Node *node = node_at(trial->engine, id);
    for (size_t i = 0; pool != NO_ID && i < node->card_count; i++)
        if (node->cards[i].spec.pool == pool)
            return (int32_t)i;
    return NO_ID;
}

bool trial_is_leaving(const Trial *trial, JobId id)
{
    const Job *job = job_find(trial->engine, id);
    if (!job || trial->starts_now || job->phase == PHASE_QUEUED)
        return false;
    return (!job->counted && !job->overdue) ||
           (trial->victims && g_ptr_array_find((GPtrArray *)trial->victims, job, NULL));
}
