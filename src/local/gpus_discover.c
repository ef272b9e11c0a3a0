/* Runs `gpuaas probe-gpus` and reads its report. No step here waits without a limit: a process
 * that is stuck in the driver can outlast even SIGKILL. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "local/gpus_list.h"

#define LIMIT_VARIABLE "GPUAAS_PROBE_TIMEOUT"
/* A driver that is not in persistence mode takes seconds to wake each GPU. */
#define DEFAULT_LIMIT_MS MINUTE_MS

enum {
    POLL_US = 5000
};

static bool read_limit(Millis *limit, GError **error)
{
    const char *text = g_getenv(LIMIT_VARIABLE);
    *limit = DEFAULT_LIMIT_MS;
    if (!text || !*text || quantity_parse_duration(text, limit, error))
        return true;
    g_prefix_error(error, LIMIT_VARIABLE ": ");
    return false;
}

static void end_with_parent(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool start_probe(int report_fd, GPid *pid, GError **error)
{
    /* Not a path on disk, which an upgrade may have replaced. */
    char *arguments[] = {"/proc/self/exe", "gpuaas", "probe-gpus", NULL};
    if (g_spawn_async_with_fds(NULL, arguments, NULL,
                               G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD,
                               end_with_parent, NULL, pid, -1, report_fd, -1, error))
        return true;
    g_prefix_error(error, "cannot start the GPU probe: ");
    return false;
}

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
    if (!start_probe(report_fd, &pid, error))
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
                  "only slow, allow it longer with " LIMIT_VARIABLE,
                  quantity_duration(limit).text);
    return NULL;
}

GArray *gpus_discover(GError **error)
{
    Millis limit = 0;
    if (!read_limit(&limit, error))
        return NULL;
    /* Unlike a pipe, a file never fills up, so nothing needs reading until the probe has ended. */
    int report_fd = memfd_create("gpu-report", MFD_CLOEXEC);
    if (report_fd < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot start the GPU probe");
        return NULL;
    }
    g_autoptr(json_t) report = run_probe(report_fd, limit, error);
    close(report_fd);
    return report ? gpus_list_from_report(report, error) : NULL;
}
