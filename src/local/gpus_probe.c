#include "local/gpus_probe.h"

#include <signal.h>
#include <sys/prctl.h>

#include "base/quantity.h"

#define INTERVAL_VARIABLE "GPUAAS_PROBE_INTERVAL"

static bool read_duration(const char *variable, Millis *duration, GError **error)
{
    const char *text = g_getenv(variable);
    if (!text || !*text || quantity_parse_duration(text, duration, error))
        return true;
    g_prefix_error(error, "%s: ", variable);
    return false;
}

bool gpus_probe_timing(ProbeTiming *timing, GError **error)
{
    /* A driver that is not in persistence mode takes seconds to wake each GPU. One reading covers
     * at most a second. */
    *timing = (ProbeTiming){.limit = MINUTE_MS, .interval = SECOND_MS, .xid_rest = HOUR_MS};
    return read_duration(PROBE_LIMIT_VARIABLE, &timing->limit, error) &&
           read_duration("GPUAAS_XID_REST", &timing->xid_rest, error) &&
           read_duration(INTERVAL_VARIABLE, &timing->interval, error) &&
           ((timing->interval > 0 && timing->interval <= HOUR_MS) ||
            error_set(error, ERROR_INPUT, INTERVAL_VARIABLE " must be above 0 and at most 1h"));
}

static sigset_t again_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, PROBE_AGAIN_SIGNAL);
    return set;
}

void gpus_probe_rest(int64_t rest_us)
{
    sigset_t again = again_signal();
    rest_us = MAX(rest_us, 0);
    sigtimedwait(&again, NULL,
                 &(struct timespec){rest_us / G_USEC_PER_SEC, rest_us % G_USEC_PER_SEC * 1000});
}

static void prepare_child(G_GNUC_UNUSED void *unused)
{
    sigset_t again = again_signal();
    sigprocmask(SIG_BLOCK, &again, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool gpus_probe_start(Millis interval, int report_fd, GPid *pid, GError **error)
{
    g_autofree char *every =
        interval < NEVER ? g_strconcat("--every=", quantity_milli(interval).text, NULL) : NULL;
    /* Not a path on disk, which an upgrade may have replaced. */
    char *arguments[] = {"/proc/self/exe", "gpuaas", "probe-gpus", every, NULL};
    if (g_spawn_async_with_fds(NULL, arguments, NULL,
                               G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD,
                               prepare_child, NULL, pid, -1, report_fd, -1, error))
        return true;
    g_prefix_error(error, "cannot start the GPU probe: ");
    return false;
}
