#include "local/monitor.h"

#include <errno.h>
#include <event2/buffer.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "local/gpus_list.h"
#include "local/gpus_probe.h"
#include "service/clock.h"
#include "service/idle.h"

enum {
    MOST_DOUBLINGS = 6, /* of the rest before a helper is replaced */
    MOST_REPORT_BYTES = 16 << 20,
};

struct Monitor {
    Service *service;
    Idle *idle;
    ProbeTiming timing;
    /* While there is a helper, when it counts as hung; otherwise, when the next starts. */
    struct event *timer;
    int failures;       /* in a row */
    Hardware *hardware; /* NULL if the GPUs are fake */

    GPid helper;          /* or 0. It is our child, so the pid is its own until we reap it */
    struct event *reader; /* NULL once it is given up */
    struct evbuffer *received;
};

/* ---- Reports ---- */

static Reading reading_of(const GArray *gpus, const char *uuid)
{
    for (guint i = 0; i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        if (gpu->is_measured && g_strcmp0(gpu->uuid, uuid) == 0)
            return (Reading){.read = 1, .peak_milli = gpu->utilisation * MILLI};
    }
    return (Reading){.unread = 1};
}

/* Of a GPU that it shares, all the load may be the job's. */
static Reading gauge(void *gpus, const Record *record)
{
    Reading total = {0};
    for (guint i = 0; i < record->replicas->len; i++) {
        const GArray *held = g_array_index(record->replicas, RecordReplica, i).gpus;
        for (guint j = 0; j < held->len; j++)
            reading_add(&total, reading_of(gpus, g_array_index(held, RecordGpu, j).uuid));
    }
    return total;
}

static void note_in_inventory(const Monitor *monitor, const GArray *gpus)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(monitor->service));
    for (int32_t i = 0; i < (int32_t)inventory_node(inventory, 0)->gpus->len; i++) {
        InventoryGpu *gpu = inventory_gpu(inventory, 0, i);
        gpu->utilisation = idle_utilisation(monitor->idle, reading_of(gpus, gpu->uuid));
    }
}

static void miss(const Monitor *monitor, const char *cause)
{
    g_autoptr(GArray) none = gpus_list_create();
    note_in_inventory(monitor, none);
    idle_miss_round(monitor->idle, cause);
    hardware_miss_report(monitor->hardware, cause);
}

/* ---- The helper ---- */

static void expect_report(const Monitor *monitor)
{
    clock_set_timer(monitor->timer, clock_now() + monitor->timing.interval + monitor->timing.limit);
}

static void plan_replacement(Monitor *monitor)
{
    clock_set_timer(monitor->timer, clock_now() + (monitor->timing.interval << monitor->failures));
    monitor->failures = MIN(monitor->failures + 1, MOST_DOUBLINGS);
}

static void end_helper(Monitor *monitor)
{
    if (!monitor->reader)
        return;
    kill(monitor->helper, SIGKILL);
    evutil_socket_t fd = event_get_fd(monitor->reader);
    g_clear_pointer(&monitor->reader, event_free);
    close(fd);
    evbuffer_drain(monitor->received, evbuffer_get_length(monitor->received));
}

static void give_up(Monitor *monitor, const char *cause)
{
    miss(monitor, cause);
    end_helper(monitor);
    plan_replacement(monitor);
}

static void take_report(Monitor *monitor, const char *line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) report = json_loads(line, 0, NULL);
    g_autoptr(GArray) gpus = gpus_list_from_report(report, &error);
    if (!gpus) {
        give_up(monitor, error->message);
        return;
    }
    if (!gpus_list_has_answers(gpus)) {
        give_up(monitor, g_array_index(gpus, Gpu, 0).fault);
        return;
    }
    monitor->failures = 0;
    expect_report(monitor);
    hardware_take_report(monitor->hardware, gpus,
                         json_integer_value(json_object_get(report, "began_us")));
    note_in_inventory(monitor, gpus);
    idle_take_round(monitor->idle, gauge, gpus);
}

static void look_again(void *context)
{
    const Monitor *monitor = context;
    if (monitor->reader)
        kill(monitor->helper, PROBE_AGAIN_SIGNAL);
}

const GArray *monitor_gpus(const Monitor *monitor)
{
    return monitor->hardware ? hardware_gpus(monitor->hardware) : NULL;
}

static void on_readable(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Monitor *monitor = context;
    int count = evbuffer_read(monitor->received, fd, -1);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    for (char *line; (line = evbuffer_readln(monitor->received, NULL, EVBUFFER_EOL_LF)); free(line))
        take_report(monitor, line);
    if (count <= 0 || evbuffer_get_length(monitor->received) > MOST_REPORT_BYTES)
        give_up(monitor, "the process that asks the NVIDIA driver has died; see what 'dmesg' says");
}

static bool start_helper(Monitor *monitor, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set_errno(error, ERROR_FAILED, "cannot start the GPU probe");
    bool started = gpus_probe_start(monitor->timing.interval, ends[1], &monitor->helper, error);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    evutil_make_socket_nonblocking(ends[0]);
    monitor->reader = event_new(event_get_base(monitor->timer), ends[0], EV_READ | EV_PERSIST,
                                on_readable, monitor);
    event_add(monitor->reader, NULL);
    expect_report(monitor);
    return true;
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Monitor *monitor = context;
    g_autoptr(GError) error = NULL;
    if (monitor->reader) {
        g_autofree char *cause = g_strdup_printf("the NVIDIA driver did not answer within %s",
                                                 quantity_duration(monitor->timing.limit).text);
        give_up(monitor, cause);
    } else if (monitor->helper && waitpid(monitor->helper, NULL, WNOHANG) == 0) {
        plan_replacement(monitor); /* or those stuck in the driver would pile up */
    } else if (!start_helper(monitor, &error)) {
        monitor->helper = 0;
        miss(monitor, error->message);
        plan_replacement(monitor);
    }
}

Monitor *monitor_create(HardwareSpec spec, GError **error)
{
    struct event_base *loop = spec.loop;
    Service *service = spec.service;
    ProbeTiming timing;
    if (!gpus_probe_timing(&timing, error))
        return NULL;
    bool is_fake = scheduler_inventory(service_scheduler(service))->fake;
    Monitor *monitor = g_new(Monitor, 1);
    *monitor = (Monitor){
        .service = service,
        .idle = idle_create(loop, service, timing.interval,
                            is_fake ? "fake GPUs have no utilisation" : NULL),
        .timing = timing,
        .timer = evtimer_new(loop, on_timer, monitor),
        .received = evbuffer_new(),
    };
    if (!is_fake)
        monitor->hardware = hardware_create(spec, timing, look_again, monitor);
    clock_set_timer(monitor->timer, is_fake ? NEVER : 0);
    return monitor;
}

void monitor_destroy(Monitor *monitor)
{
    if (!monitor)
        return;
    end_helper(monitor);
    event_free(monitor->timer);
    evbuffer_free(monitor->received);
    idle_destroy(monitor->idle);
    hardware_destroy(monitor->hardware);
    g_free(monitor);
}
