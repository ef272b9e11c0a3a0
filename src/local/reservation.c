#include "local/reservation.h"

#include "base/quantity.h"
#include "local/handle.h"
#include "service/clock.h"

#define RELEASED "released"
#define EXPIRED "expired"

bool reservation_has_gpu(const Record *record, const char *uuid)
{
    const GArray *gpus = g_array_index(record->replicas, RecordReplica, 0).gpus;
    for (guint i = 0; i < gpus->len; i++)
        if (g_strcmp0(g_array_index(gpus, RecordGpu, i).uuid, uuid) == 0)
            return true;
    return false;
}

const Record *reservation_holding(const Service *service, const char *gpu_uuid, uid_t uid)
{
    const Record *found = NULL;
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        if (record->reservation && reservation_has_gpu(record, gpu_uuid) &&
            handle_from_text(record->handle).uid == uid &&
            (!found || found->state == STATE_STOPPING))
            found = record;
    }
    return found;
}

static void stop(Service *service, const Record *record, const char *reason, const char *cause)
{
    Millis grace = scheduler_grace(service_scheduler(service), record);
    g_autofree char *why = g_strdup_printf("%s. What %s still runs on its GPUs has %s to stop",
                                           cause, record->user, quantity_duration(grace).text);
    service_stop(service, record->id, (Stop){reason, why, clock_now() + grace});
}

void reservation_release(Service *service, const Record *record, const char *user)
{
    g_autofree char *by = g_strconcat("by ", user, NULL);
    g_autofree char *cause = g_strconcat("it was released ", by, NULL);
    if (record->state == STATE_WAITING)
        service_cancel(service, record->id, by);
    else if (record->state == STATE_RUNNING)
        stop(service, record, RELEASED, cause);
}

void reservation_expire(Service *service, const Record *record)
{
    stop(service, record, EXPIRED, "its time is up");
}

void reservation_end(Service *service, const Record *record)
{
    bool is_as_planned =
        g_strcmp0(record->reason, RELEASED) == 0 || g_strcmp0(record->reason, EXPIRED) == 0;
    service_end_run(
        service, record->id,
        (Ending){is_as_planned ? OUTCOME_EXITED : OUTCOME_STOPPED, NO_EXIT_STATUS, clock_now()});
}
