/* What the scheduler can say of jobs and pools. */
#include "engine/standing.h"
#include "policy/terms.h"
#include "service/audience.h"
#include "service/log.h"
#include "service/phrases.h"
#include "service/scheduler_state.h"
#include "service/spec.h"

bool scheduler_is_preemptible(const Scheduler *scheduler, const Record *record)
{
    bool always_yields = record_class(record) == CLASS_OPPORTUNISTIC || record->core != NO_ID;
    return record->tier == TIER_BORROWED &&
           (always_yields ||
            (record_class(record) != CLASS_PROTECTED && scheduler_has_policy(scheduler)));
}

Millis scheduler_grace(const Scheduler *scheduler, const Record *record)
{
    return terms_grace(catalog_policy(scheduler->catalog), record->grace);
}

Names scheduler_names(const Scheduler *scheduler)
{
    return (Names){scheduler->catalog, audience_name_job, scheduler};
}

char *scheduler_explain(const Scheduler *scheduler, const Reason *reason, Millis now)
{
    return scheduler_explain_to(scheduler, NULL, reason, now);
}

char *scheduler_explain_to(const Scheduler *scheduler, const Record *subject, const Reason *reason,
                           Millis now)
{
    Audience audience = {scheduler, subject};
    Names names = audience_names(&audience);
    return words_reason(&names, reason, now);
}

static JobStatus status_of(const Scheduler *scheduler, JobId id)
{
    if (!engine_has_job(scheduler->engine, id))
        return (JobStatus){.reason = reason_new(REASON_NONE), .ownership = reason_new(REASON_NONE)};
    JobStatus status = engine_job(scheduler->engine, id);
    status.reason = engine_renew_reason(scheduler->engine, id, status.reason);
    return status;
}

ReasonCode scheduler_wait_cause(const Scheduler *scheduler, JobId id)
{
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    return obstacle ? obstacle->cause : status_of(scheduler, id).reason.code;
}

const char *scheduler_obstacle(const Scheduler *scheduler, JobId id)
{
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    return obstacle ? obstacle->error->message : NULL;
}

char *scheduler_explain_wait(const Scheduler *scheduler, JobId id, const char **code, Millis now)
{
    const Record *record = roster_find(scheduler->roster, id);
    if (record->demand.hold) {
        *code = record->demand.hold_code;
        return g_strdup(record->demand.hold);
    }
    const Obstacle *obstacle = g_hash_table_lookup(scheduler->set_aside, job_key(id));
    if (obstacle) {
        *code = "cannot-run";
        return g_strconcat(phrases_for(record)->cannot_run, ": ", obstacle->error->message, NULL);
    }
    JobStatus status = status_of(scheduler, id);
    /* That nobody owns anything goes without saying where there is no policy. */
    if (!scheduler_has_policy(scheduler))
        status.ownership = reason_new(REASON_NONE);
    *code = words_reason_code(status.reason.code ? status.reason.code : status.ownership.code);
    Audience audience = {scheduler, record};
    Names names = audience_names(&audience);
    return words_wait(&names, &status.reason, &status.ownership, now);
}

bool scheduler_team_owns(const Scheduler *scheduler, const Record *record)
{
    TeamId team = catalog_find_team(scheduler->catalog, record->team, NULL);
    g_autoptr(GArray) pools =
        spec_find_pools(record, scheduler->catalog, scheduler->inventory, NULL);
    for (guint i = 0; team != NO_ID && pools && i < pools->len; i++)
        if (engine_team(scheduler->engine, team, g_array_index(pools, PoolId, i)).promised_gpus)
            return true;
    return false;
}

GPtrArray *scheduler_problems(const Scheduler *scheduler)
{
    GPtrArray *problems = catalog_problems(scheduler->catalog);
    for (guint i = 0; i < scheduler->lapsed->len; i++)
        g_ptr_array_add(problems, g_strdup(scheduler->lapsed->pdata[i]));
    return problems;
}

void scheduler_log_pools(const Scheduler *scheduler)
{
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scheduler->catalog); pool++)
        log_line("%sGPUs: %d × %s", scheduler->inventory->fake ? "fake " : "",
                 (int)engine_pool(scheduler->engine, pool).gpus,
                 catalog_pool_name(scheduler->catalog, pool));
}
