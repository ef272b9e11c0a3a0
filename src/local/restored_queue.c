#include "local/restored_queue.h"

#include "ledger/copy.h"
#include "local/job_log.h"
#include "service/batch_changes.h"

static void keep_message(void *last, const Event *event)
{
    g_string_assign(last, event->message);
}

/* The log of a job that waits is empty, or ends with its last event. */
static bool has_gone_on(Service *service, const StateDir *state, JobId id)
{
    g_autoptr(GString) last = g_string_new(NULL);
    /* A failure shows in the first turn. */
    ledger_each_event(service_ledger(service), id, keep_message, last, NULL);
    return job_log_goes_past(state, id, last->str);
}

void restored_queue_review(Service *service, const StateDir *state)
{
    if (!ledger_take_restore_duty(service_ledger(service), RESTORE_DUTY_QUEUE))
        return;
    g_autoptr(GPtrArray) records = roster_list(service_roster(service));
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        if (record->state == STATE_WAITING && record->core == NO_ID &&
            has_gone_on(service, state, record->id))
            batch_hold_after_restore(service, record->id);
    }
}
