#include "engine/leeway.h"

#include "engine/job.h"

static bool has_card(const Replica *replica, int32_t card)
{
    for (size_t i = 0; i < replica->card_count; i++)
        if (replica->cards[i] == card)
            return true;
    return false;
}

static bool is_in_the_way(const Replica *replica, const Replica *held)
{
    for (size_t i = 0; i < held->card_count; i++)
        if (has_card(replica, held->cards[i]))
            return true;
    return held->set->each.alone;
}

static void shorten(Leeway *leeway, Millis until, JobId held_for)
{
    if (until < leeway->until)
        *leeway = (Leeway){until, held_for};
}

static void mind_node(Leeway *leeway, const Replica *replica)
{
    const Job *job = replica->job;
    const Node *node = replica->node;
    Millis end = job->started_at + job->spec.time_limit;
    for (const Drain *drain = node->drains; drain != node->drains + node->drain_count; drain++)
        if (drain->until > end && (drain->gpu == NO_ID || has_card(replica, drain->gpu)))
            shorten(leeway, MAX(drain->from, end), NO_ID);
    EACH(Replica, held, node->replicas) {
        const Job *hold = held->job;
        if (job->tier == TIER_BORROWED && job_is_hold(hold) && is_in_the_way(replica, held))
            shorten(leeway, hold->ready_at < NEVER ? MAX(hold->ready_at, end) : end, hold->spec.id);
    }
}

Leeway engine_leeway(const Engine *engine, JobId id)
{
    const Job *job = job_find(engine, id);
    g_assert(job && job->phase == PHASE_RUNNING);
    Leeway leeway = {NEVER, NO_ID};
    for (size_t i = 0; i < job->replica_count; i++)
        mind_node(&leeway, &job->replicas[i]);
    return leeway;
}
