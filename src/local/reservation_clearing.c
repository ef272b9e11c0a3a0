#include "local/reservation_clearing.h"

#include <inttypes.h>
#include <signal.h>

#include "local/gpus.h"
#include "local/process_job.h"
#include "local/reservation.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    WATCH_MS = 100,
    LOOK_AGAIN_MS = 5000, /* for newcomers, or after a failure */
};

struct Clearing {
    Workers *workers;
    Service *service;
    JobId job;
    struct event *timer; /* NULL once destroyed, while a look is still under way */
    GArray *told;        /* the ProcessIds that have had SIGTERM */
    Millis look_at;
    bool in_look;
    bool is_blind; /* the last look failed */
    GArray *gpus;  /* the worker's, during a look; NULL if it failed */
};

static void tell(Clearing *clearing, ProcessId process)
{
    for (guint i = 0; i < clearing->told->len; i++)
        if (process_same(g_array_index(clearing->told, ProcessId, i), process))
            return;
    g_array_append_val(clearing->told, process);
    log_line("job %" PRId64 " ends, so process %d on its GPUs is asked to stop", clearing->job,
             process.pid);
    process_signal(process, SIGTERM, 0);
    process_signal(process, SIGCONT, 0);
}

/* Returns whether any is left. */
static bool watch_told(Clearing *clearing, bool kills)
{
    for (guint i = clearing->told->len; i-- > 0;) {
        ProcessId process = g_array_index(clearing->told, ProcessId, i);
        if (process_is_gone(process))
            g_array_remove_index_fast(clearing->told, i);
        else if (kills)
            process_signal(process, SIGKILL, 0);
    }
    return clearing->told->len > 0;
}

/* The user's desktop is spared, and so are their other jobs, which may share a GPU with this. */
static bool is_part(const Clearing *clearing, const Gpu *gpu, const GpuProcess *process)
{
    const Record *holder = process->user && !process->only_draws
                               ? reservation_holding(clearing->service, gpu->uuid, process->uid)
                               : NULL;
    return holder && holder->id == clearing->job && !process->run.pid &&
           !process_is_gone(process->id) &&
           process_job_find(clearing->service, process->id.pid) == NO_ID;
}

/* Returns whether it has found any. */
static bool tell_all(Clearing *clearing, const Record *record, const GArray *gpus)
{
    bool found = false;
    for (guint i = 0; gpus && i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        clearing->is_blind |= gpu->doubt && reservation_has_gpu(record, gpu->uuid);
        for (guint j = 0; gpu->processes && j < gpu->processes->len; j++) {
            const GpuProcess *process = &g_array_index(gpu->processes, GpuProcess, j);
            if (is_part(clearing, gpu, process)) {
                tell(clearing, process->id);
                found = true;
            }
        }
    }
    return found;
}

static void look(void *context)
{
    Clearing *clearing = context;
    clearing->gpus = gpus_discover(NULL);
}

/* Past the deadline a driver that doesn't answer is no reason to go on charging the user. */
static void end_look(void *context)
{
    Clearing *clearing = context;
    g_autoptr(GArray) gpus = g_steal_pointer(&clearing->gpus);
    clearing->in_look = false;
    if (!clearing->timer) {
        g_free(clearing);
        return;
    }
    const Record *record = service_job(clearing->service, clearing->job);
    Millis now = clock_now();
    clearing->is_blind = !gpus;
    bool found = tell_all(clearing, record, gpus);
    if (!found && !watch_told(clearing, false) &&
        (!clearing->is_blind || now >= record->deadline)) {
        reservation_end(clearing->service, record);
        return;
    }
    clearing->look_at = now + LOOK_AGAIN_MS;
    if (now < record->deadline)
        clearing->look_at = MIN(clearing->look_at, record->deadline);
    clock_set_timer(clearing->timer, now + WATCH_MS);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Clearing *clearing = context;
    const Record *record = service_job(clearing->service, clearing->job);
    Millis now = clock_now();
    bool any_is_left = watch_told(clearing, now >= record->deadline);
    if (scheduler_inventory(service_scheduler(clearing->service))->fake) {
        reservation_end(clearing->service, record);
    } else if (now < clearing->look_at && (any_is_left || clearing->is_blind)) {
        clock_set_timer(clearing->timer, now + WATCH_MS);
    } else {
        clearing->in_look = true;
        workers_run(clearing->workers, look, end_look, clearing);
    }
}

Clearing *clearing_create(struct event_base *loop, Workers *workers, Service *service, JobId job)
{
    Clearing *clearing = g_new(Clearing, 1);
    *clearing = (Clearing){workers, service, job, evtimer_new(loop, on_timer, clearing),
                           g_array_new(FALSE, FALSE, sizeof(ProcessId))};
    clock_set_timer(clearing->timer, 0);
    return clearing;
}

void clearing_destroy(Clearing *clearing)
{
    if (!clearing)
        return;
    g_clear_pointer(&clearing->timer, event_free);
    g_array_unref(clearing->told);
    if (!clearing->in_look)
        g_free(clearing);
}
