#include "engine/claimant.h"

#include "engine/job.h"

Claimant engine_gpu_claimant(const Engine *engine, NodeId node, size_t gpu)
{
    const GPtrArray *replicas = node_at(engine, node)->replicas;
    for (guint i = 0; i < replicas->len; i++) {
        const Replica *replica = replicas->pdata[i];
        for (size_t j = 0; replica->job->phase == PHASE_CLAIMING && j < replica->card_count; j++)
            if ((size_t)replica->cards[j] == gpu)
                return (Claimant){replica->job->spec.team, job_is_keeper(replica->job)};
    }
    return (Claimant){NO_ID};
}
