#include "engine/refusal.h"

#include "engine/admit.h"
#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/choice.h"
#include "engine/elastic.h"
#include "engine/explain.h"
#include "engine/job.h"
#include "engine/request.h"

/* Unless its team has room for it and no node: then it would wait for nothing. */
static bool waits_for_own_gpus(const Engine *engine, const Job *job)
{
    return job_has_lost_too_much(engine, job) && cells_could_hold_anywhere(engine, job) &&
           explain_ownership(engine, job).code != REASON_PLACE_NOT_AVAILABLE;
}

Reason refusal_bar(const Engine *engine, const Job *job)
{
    Reason reason = job_reason(job, REASON_NONE, NULL);
    if (!elastic_may_run_in(engine, job, NULL)) {
        reason.code = REASON_CORE_WAITS;
        reason.job = job->spec.core;
    } else if (waits_for_own_gpus(engine, job)) {
        reason.code = REASON_LOST_TOO_MUCH;
        reason.lost_ms = job->lost_ms;
    }
    return reason;
}

/* Of several pools' refusals, a limit says the most, and then whatever came nearest to a start. Any
 * other from a pool where the job could never run says the least. */
static int weight_of(const Engine *engine, const Job *job, const Pool *pool, ReasonCode code,
                     int to_beat)
{
    if (code >= REASON_TEAM_LIMIT && code <= REASON_LEND_LIMIT)
        return REASON_BOOKED + 1;
    if ((int)code > to_beat && job_pool_count(engine, job) > 1 &&
        admit_check_in(engine, job, pool).code)
        return 1;
    return (int)code;
}

/* REASON_NONE if the job could start. */
static Reason work_out(Engine *engine, Job *job)
{
    Reason refusal = refusal_bar(engine, job);
    if (refusal.code)
        return refusal;
    size_t count = job_pool_count(engine, job);
    g_autofree Reason *refusals = g_new0(Reason, count);
    if (choice_could_borrow(engine, job, refusals))
        return refusal;
    refusal.code = REASON_NO_NODE_FITS;
    int heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        bool lacks_gpus =
            refusals[i].code == REASON_NO_IDLE_GPUS || refusals[i].code == REASON_FRAGMENTED;
        ReasonCode unusable =
            lacks_gpus ? explain_unusable_room(job, job_pool(engine, job, i)) : REASON_NONE;
        if (unusable)
            refusals[i].code = unusable;
        else if (lacks_gpus && alone_is_asked(job))
            refusals[i].code = REASON_NODE_IN_USE;
        int weight = weight_of(engine, job, job_pool(engine, job, i), refusals[i].code, heaviest);
        if (weight > heaviest)
            refusal = refusals[i];
        heaviest = MAX(heaviest, weight);
    }
    return refusal;
}

static bool is_current(const Engine *engine, const Refusal *refusal, Turn since)
{
    return refusal->round == engine->round && refusal->turn >= since;
}

static void renew(Engine *engine, Line *line, Turn since)
{
    Job *head = line->head;
    if (head->spec.class == CLASS_PROTECTED || is_current(engine, &line->refusal, since))
        return;
    Request *shared = request_depends_on_team(engine, head->team) ? NULL : line->request;
    if (shared && is_current(engine, &shared->refusal, since)) {
        line->refusal = shared->refusal;
        if (line->refusal.reason.code != REASON_BOOKED)
            line->refusal.reason.team = head->team->id;
        return;
    }
    Reason reason = work_out(engine, head);
    if (!reason.code)
        return;
    line->refusal = (Refusal){reason, engine->round, engine->turn};
    if (shared)
        shared->refusal = line->refusal;
}

void refusal_renew(Engine *engine, Line *line)
{
    renew(engine, line, engine->turn);
}

void refusal_renew_for_round(Engine *engine, Line *line)
{
    renew(engine, line, 0);
}
