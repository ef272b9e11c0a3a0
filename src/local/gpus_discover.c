/* Runs `gpuaas probe-gpus` and reads its report. No step here waits without a limit: a process
 * that is stuck in the driver can outlast even SIGKILL. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "local/gpus_list.h"
#include "local/gpus_probe.h"

enum {
    POLL_US = 5000
};

static bool ends_within(GPid pid, Millis limit, int *status)
{
    int64_t start_us = g_get_monotonic_time();
    while (waitpid(pid, status, WNOHANG) == 0) {
        if ((g_get_monotonic_time() - start_us) / 1000 >= limit)
            return false;
        g_usleep(POLL_US);
    }
    return true;
}

static json_t *run_probe(int report_fd, Millis limit, GError **error)
{
    GPid pid = 0;
    if (!gpus_probe_start(NEVER, report_fd, &pid, error))
        return NULL;
    int status = 0;
    bool ended = ends_within(pid, limit, &status);
    if (!ended) {
        kill(pid, SIGKILL);
        ends_within(pid, SECOND_MS, &status);
    }
    /* A whole report counts, whatever became of the process afterwards. */
    json_t *report = lseek(report_fd, 0, SEEK_SET) == 0 ? json_loadfd(report_fd, 0, NULL) : NULL;
    if (report)
        return report;
    if (ended)
        error_set(error, ERROR_FAILED,
                  "asking the NVIDIA driver for its GPUs crashed (%s); see what 'nvidia-smi' and "
                  "'dmesg' say",
                  WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "no report was written");
    else
        error_set(error, ERROR_FAILED,
                  "the NVIDIA driver did not answer within %s; see what 'dmesg' says or, if it is "
                  "only slow, allow it longer with " PROBE_LIMIT_VARIABLE,
                  quantity_duration(limit).text);
    return NULL;
}

GArray *gpus_discover(GError **error)
{
    ProbeTiming timing;
    if (!gpus_probe_timing(&timing, error))
        return NULL;
    /* Unlike a pipe, a file never fills up, so nothing needs reading until the probe has ended. */
    int report_fd = memfd_create("gpu-report", MFD_CLOEXEC);
    if (report_fd < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot start the GPU probe");
        return NULL;
    }
    g_autoptr(json_t) report = run_probe(report_fd, timing.limit, error);
    close(report_fd);
    return report ? gpus_list_from_report(report, error) : NULL;
}
