#include "engine/explain.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/elastic.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/restraint.h"
#include "engine/room.h"
#include "engine/sieve.h"
#include "engine/usage.h"

static Reason ownership_in(const Engine *engine, const Job *job, const Pool *pool)
{
    const Account *account = account_of(job->team, pool);
    const Job *blocker = job_find(engine, account->blocker);
    Reason reason = job_reason(job, REASON_PLACE_NOT_AVAILABLE, pool);
    reason.limit = (account->owned_gpus - bookings_not_begun_gpus(engine, account)) * MILLI;
    reason.available = MAX(reason.limit - account->used_milli[TIER_GUARANTEED] -
                               (job->spec.is_heir ? 0 : account->heirs_milli),
                           0);
    if (!account->promised_gpus && !reason.limit) {
        reason.code = REASON_OWNS_NONE;
    } else if (!cells_could_hold(engine, account->cells, job)) {
        reason.code = REASON_LARGER_THAN_OWNED;
    } else if (!cells_have_room(engine, account, job)) {
        reason.code = REASON_GUARANTEE_IN_USE;
    } else if (blocker && job_compare(blocker, job) < 0) {
        reason.code = REASON_BEHIND_EARLIER_JOB;
        reason.job = blocker->spec.id;
    }
    return reason;
}

static Reason limit_in(const Engine *engine, const Job *job, PoolId pool)
{
    if (job->phase != PHASE_QUEUED)
        return reason_new(REASON_NONE);
    Breach breach;
    if (pool != NO_ID && usage_find_breach(engine, job, pool_at(engine, pool), AT_PRESENT, &breach))
        return usage_breach_reason(job, &breach, AT_PRESENT);
    return restraint_on(engine, job, TIER_GUARANTEED);
}

static Reason nearest_to_owning(const Engine *engine, const Job *job)
{
    if (!job->gpu_milli)
        return job_reason(job, REASON_NO_GPUS_ASKED, NULL);
    if (!elastic_may_own(engine, job)) {
        Reason reason = job_reason(job, REASON_CORE_BORROWS, NULL);
        reason.job = job->spec.core;
        return elastic_running_core(engine, job) ? reason : reason_new(REASON_NONE);
    }
    if (job->spec.is_extra)
        return ownership_in(engine, job, elastic_running_core(engine, job)->pool);
    if (job->spec.class == CLASS_OPPORTUNISTIC)
        return job_reason(job, REASON_OPPORTUNISTIC, NULL);
    if (job->phase == PHASE_RUNNING && job->pool)
        return ownership_in(engine, job, job->pool);
    /* The codes are listed from the furthest to the nearest. */
    Reason nearest = job_reason(job, REASON_OWNS_NONE, NULL);
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        Reason reason = ownership_in(engine, job, job_pool(engine, job, i));
        if (reason.code > nearest.code)
            nearest = reason;
    }
    return nearest;
}

Reason explain_ownership(const Engine *engine, const Job *job)
{
    if (job->phase == PHASE_STOPPING || (job->counted && job->tier == TIER_GUARANTEED))
        return reason_new(REASON_NONE);
    Reason reason = nearest_to_owning(engine, job);
    if (reason.code != REASON_PLACE_NOT_AVAILABLE)
        return reason;
    if (limit_in(engine, job, reason.pool).code)
        return reason_new(REASON_NONE);
    if (engine->paused && job->phase == PHASE_QUEUED)
        reason.code = REASON_PAUSED;
    return reason;
}

Reason explain_wait(const Engine *engine, const Job *job)
{
    if (job->phase == PHASE_RUNNING)
        return reason_new(REASON_NONE);
    if (job->phase != PHASE_QUEUED)
        return job->reason;
    if (job->spec.class != CLASS_PROTECTED)
        return job->line->refusal.reason;
    Reason restraint = restraint_on(engine, job, TIER_GUARANTEED);
    if (restraint.code)
        return restraint;
    Reason ownership = explain_ownership(engine, job);
    return ownership.code ? ownership : limit_in(engine, job, nearest_to_owning(engine, job).pool);
}

static const Job *first_claim_on(const Node *node)
{
    const Job *first = NULL;
    EACH(Replica, replica, node->replicas)
        if (replica->job->phase == PHASE_CLAIMING && replica->job->counted &&
            (!first || job_compare(replica->job, first) < 0))
            first = replica->job;
    return first;
}

static JobId loner_on(const Node *node)
{
    EACH(Replica, replica, node->replicas)
        if (replica->set->each.alone && replica->job->phase != PHASE_CLAIMING)
            return replica->job->spec.id;
    return NO_ID;
}

/* Raises `reason` to the obstacle on this node, if that is nearer to success than those seen. */
static void note_obstacle(const Trial *trial, const Node *node, const Bank *bank, const PodSet *set,
                          Reason *reason)
{
    Room room;
    room_on_node(&room, node, bank, NOW);
    if (!room_has_gpus(&room, set->each))
        return;
    Reason here = *reason;
    here.code = REASON_CPU_OR_MEMORY;
    here.job = NO_ID;
    const Job *claim = first_claim_on(node);
    if (set->each.alone && room.residents) {
        here.code = REASON_NODE_IN_USE;
    } else if (room.loners) {
        here.code = REASON_NODE_TAKEN;
        here.job = loner_on(node);
    } else if (!room_fits(&room, set->each)) {
        here.code = REASON_CPU_OR_MEMORY;
    } else if (!filter_allows(trial, node, set)) {
        here.code = REASON_CONSTRAINTS;
    } else if (claim && job_is_keeper(claim)) {
        here.code = REASON_BOOKED;
        here.team = claim->team->id;
        here.until = bookings_kept_until(trial->engine, claim);
    } else if (claim) {
        here.code = REASON_HELD;
        here.job = claim->spec.id;
    }
    if (here.code > reason->code)
        *reason = here;
}

/* Whether the job would fit if it weren't for the drains, or else for the work outside. */
static bool would_fit(const Job *job, const Pool *pool, ReasonCode without)
{
    g_auto(Packing) packing = packing_create(job);
    for (const Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        Room room;
        room_on_node(&room, bank->node, bank, SOON);
        for (size_t i = 0; i < room.card_count; i++) {
            const Card *card = &bank->node->cards[i];
            if (without == REASON_DRAINED && card->drained && card->spec.pool == pool->id)
                room.free_milli[i] = card->free_milli[SOON];
            else if (without == REASON_TAKEN && card->spec.taken)
                room.free_milli[i] += MILLI;
        }
        for (size_t set = 0; set < job->spec.set_count; set++)
            packing_fill(&packing, set, &room);
    }
    return !packing.total_left;
}

ReasonCode explain_unusable_room(const Job *job, const Pool *pool)
{
    if (pool && pool->drained_gpus && would_fit(job, pool, REASON_DRAINED))
        return REASON_DRAINED;
    return pool && pool->taken_gpus && would_fit(job, pool, REASON_TAKEN) ? REASON_TAKEN
                                                                          : REASON_NONE;
}

Reason explain_no_room(const Engine *engine, const Job *job, const Pool *pool, const PodSet *set)
{
    Trial trial = {engine, job, .starts_now = true, .pool = pool};
    Reason reason = job_reason(job, REASON_FRAGMENTED, pool);
    if (set->each.gpu_milli) {
        const BankSet *with_gpus = sieve_banks(pool, VIEW_NOW, set->each.gpu_milli);
        for (const Bank *bank = NULL; (bank = sieve_next(pool, with_gpus, bank));)
            note_obstacle(&trial, bank->node, bank, set, &reason);
        return reason;
    }
    reason.code = REASON_CPU_OR_MEMORY;
    EACH(Node, node, engine->nodes)
        if (!node->closed && job_accepts_node(engine, job, node))
            note_obstacle(&trial, node, NULL, set, &reason);
    return reason;
}
