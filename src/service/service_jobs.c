/* What backends and routes do to a job. Each change is committed by the next turn. */
#include "service/audit_jobs.h"
#include "service/clock.h"
#include "service/service_state.h"

JobId service_submit(Service *service, Record *record, const char *launch, GError **error)
{
    record->submitted_at = record->queued_at = clock_now();
    if (record->replicas->len)
        record->started_at = record->submitted_at;
    if (!scheduler_check(service->jobs.scheduler, record, error)) {
        g_prefix_error(error, "the job could never run: ");
        audit_job_refusal(service->ledger, record, (*error)->message);
        service_ask_for_turn(service);
        record_destroy(record);
        return NO_ID;
    }
    transition_submit(&service->jobs, record, launch);
    transition_submit_extras(&service->jobs, record);
    service_ask_for_turn(service);
    return record->id;
}

JobId service_add(Service *service, Record *record)
{
    /* Another scheduler's pod is first seen once it is placed, but has waited since it was made. */
    record->queued_at = record->unmanaged ? record->submitted_at : clock_now();
    transition_submit(&service->jobs, record, NULL);
    service_ask_for_turn(service);
    return record->id;
}

const Jobs *service_jobs_to_change(Service *service)
{
    service_ask_for_turn(service);
    return &service->jobs;
}

static Record *job_to_change(Service *service, JobId id)
{
    Record *record = roster_find(service->jobs.roster, id);
    g_assert(record);
    service_ask_for_turn(service);
    return record;
}

void service_revise(Service *service, JobId id, Record *seen)
{
    transition_revise(&service->jobs, job_to_change(service, id), seen, clock_now());
}

void service_stop(Service *service, JobId id, Stop stop)
{
    transition_stop(&service->jobs, job_to_change(service, id), stop, clock_now());
}

void service_cancel(Service *service, JobId id, const char *why)
{
    transition_cancel(&service->jobs, job_to_change(service, id), why, clock_now());
}

void service_end_run(Service *service, JobId id, Ending ending)
{
    Record *record = job_to_change(service, id);
    ending.is_estimated = ending_is_unseen(ending);
    /* These come with the time at which they were noticed. Nobody is charged for our absence. */
    if (service->missed_since && (record->namespace || ending.outcome == OUTCOME_UNSTARTED)) {
        ending.at = service->missed_since;
        ending.is_estimated = true;
    }
    transition_end_run(&service->jobs, record, ending, clock_now());
}

void service_set_handle(Service *service, JobId id, const char *handle)
{
    roster_set_handle(service->jobs.roster, job_to_change(service, id), handle);
}

void service_note(Service *service, JobId id, const Event *event)
{
    Record *record = job_to_change(service, id);
    roster_change(service->jobs.roster, record, record->state, event);
}

void service_reclass(Service *service, JobId id)
{
    Record *record = job_to_change(service, id);
    scheduler_revise(service->jobs.scheduler, record, (Revision){.rank = true}, clock_now());
    roster_save(service->jobs.roster, record);
}
