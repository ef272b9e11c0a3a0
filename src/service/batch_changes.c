#include "service/batch_changes.h"

#include <inttypes.h>

#include "ledger/audit.h"
#include "service/clock.h"
#include "service/phrases.h"

static void tell_scheduler(const Jobs *jobs, Record *record)
{
    /* Time spent outside the queue earns no hold and no rebalancing. */
    if (record->demand.hold && !record->batch.held_by && !record->batch.is_blocked)
        record->queued_at = clock_now();
    scheduler_revise(jobs->scheduler, record, (Revision){.rank = true}, clock_now());
}

/* For a waiting job whose fields have been set. The message continues "job 7 ". */
G_GNUC_PRINTF(5, 6)
static void announce(const Jobs *jobs, Record *record, const char *kind, const char *user,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = phrases_about_job(record, format, arguments);
    va_end(arguments);
    tell_scheduler(jobs, record);
    audit_set_actor(roster_ledger(jobs->roster), user);
    roster_change(jobs->roster, record, STATE_WAITING,
                  &(Event){clock_now(), kind, .for_job = NO_ID, .message = message});
    audit_set_actor(roster_ledger(jobs->roster), NULL);
}

void batch_hold(Service *service, JobId id, const char *user)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    if (record->batch.held_by)
        return;
    record->batch.held_by = g_strdup(user);
    announce(jobs, record, "held", user, "was put on hold by %s", user);
}

void batch_hold_after_restore(Service *service, JobId id)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    if (record->batch.held_by)
        return;
    record->batch.held_by = g_strdup("gpuaas restore");
    announce(jobs, record, "held", NULL,
             "is on hold, as it may have run or been cancelled since the backup that was restored; "
             "read its log, and then release or cancel it");
}

void batch_release(Service *service, JobId id, const char *user)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    g_clear_pointer(&record->batch.held_by, g_free);
    announce(jobs, record, "released", user, "was released by %s", user);
}

void batch_set_priority(Service *service, JobId id, int32_t priority, const char *user)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    int32_t before = record->priority;
    if (priority == before)
        return;
    record->priority = priority;
    announce(jobs, record, "reprioritised", user, "was moved from priority %d to %d by %s", before,
             priority, user);
    g_autoptr(GPtrArray) extras = roster_list_extras(jobs->roster, id);
    for (guint i = 0; i < extras->len; i++) {
        Record *extra = extras->pdata[i];
        extra->priority = priority;
        roster_save(jobs->roster, extra);
    }
}

void batch_unblock(Service *service, JobId id)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    record->batch.is_blocked = false;
    announce(jobs, record, "unblocked", NULL, "no longer waits for other jobs to %s",
             record->batch.regardless ? "end" : "succeed");
}

static void audit_checkpoint(Ledger *ledger, const Record *record, const char *user)
{
    g_autofree char *message = g_strdup_printf("job %" PRId64 " has saved its work", record->id);
    AuditRecord entry = {clock_now(), "checkpoint.reported", user, record->team, record->user,
                         record->id,  .message = message};
    audit_append(ledger, entry,
                 json_pack("{so}", "saved_at", json_seconds(record->batch.saved_at)));
}

void batch_checkpoint(Service *service, JobId id, Millis at, const char *user)
{
    const Jobs *jobs = service_jobs_to_change(service);
    Record *record = roster_find(jobs->roster, id);
    /* A job may report as often as it likes, and must not fill the audit log. */
    bool is_new_minute = at / MINUTE_MS != record->batch.saved_at / MINUTE_MS;
    record->batch.saved_at = at;
    engine_checkpoint(scheduler_engine(jobs->scheduler), id, at);
    roster_save(jobs->roster, record);
    if (is_new_minute || !g_str_equal(user, record->user))
        audit_checkpoint(roster_ledger(jobs->roster), record, user);
}
