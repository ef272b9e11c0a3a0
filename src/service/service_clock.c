/* A wall clock that is set back. One that is set forward is taken as time that has passed. */
#include "base/quantity.h"
#include "service/clock.h"
#include "service/log.h"
#include "service/service_state.h"

enum {
    HARMLESS_STEP_MS = 1000
};

static void bring_back(Millis *moment, Millis latest)
{
    if (*moment < NEVER)
        *moment = MIN(*moment, latest);
}

/* What now lies in the future counts as having just happened. Jobs keep their order, as ties break
 * by id. */
static void bring_job_back(const Jobs *jobs, Record *record, Millis was, Millis now)
{
    if (record_has_gpus(record) && record->started_at > now)
        roster_end_span(jobs->roster, record, was, true);
    bring_back(&record->submitted_at, now);
    bring_back(&record->queued_at, now);
    bring_back(&record->started_at, now);
    bring_back(&record->batch.saved_at, now);
    bring_back(&record->warned_at, now);
    bring_back(&record->deadline, now + scheduler_grace(jobs->scheduler, record));
    roster_save(jobs->roster, record);
}

void service_follow_clock(Service *service)
{
    Millis now = clock_now();
    Millis was = service->latest_turn_at;
    if (now >= was - HARMLESS_STEP_MS) {
        service->latest_turn_at = MAX(was, now);
        return;
    }
    service->latest_turn_at = now;
    log_line("warning: the clock has been set back by %s", quantity_duration(was - now).text);
    g_autoptr(GPtrArray) records = roster_list(service->jobs.roster);
    for (guint i = 0; i < records->len; i++)
        bring_job_back(&service->jobs, records->pdata[i], was, now);
    scheduler_rewind(service->jobs.scheduler, now);
    audit_keeper_expect_change(service->keeper, NULL);
}
