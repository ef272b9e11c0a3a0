/* Runs `gpuaas probe-gpus` and reads its report. No step here waits without a limit: a process
 * that is stuck in the driver can outlast even SIGKILL. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "local/gpus_list.h"
#include "local/gpus_probe.h"
#include "service/log.h"

#define MEMORY_FILE "gpus.json"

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

static GArray *discover_within(Millis patience, GError **error)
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
    g_autoptr(json_t) report = run_probe(report_fd, MIN(timing.limit, patience), error);
    close(report_fd);
    return report ? gpus_list_from_report(report, error) : NULL;
}

GArray *gpus_discover(GError **error)
{
    return discover_within(NEVER, error);
}

GArray *gpus_discover_or_recall(const char *state_path, GError **error)
{
    g_autofree char *path = g_build_filename(state_path, MEMORY_FILE, NULL);
    g_autoptr(json_t) report = json_load_file(path, 0, NULL);
    g_autoptr(GArray) remembered = gpus_list_from_report(report, NULL);
    if (!remembered)
        return gpus_discover(error);
    g_autoptr(GArray) found = discover_within(PROBE_PATIENCE_MS, NULL);
    return found && gpus_list_has_answers(found) ? g_steal_pointer(&found)
                                                 : g_steal_pointer(&remembered);
}

void gpus_remember(const char *state_path, const GArray *gpus)
{
    g_autofree char *path = g_build_filename(state_path, MEMORY_FILE, NULL);
    g_autoptr(json_t) report = gpus_list_to_report(gpus, NULL);
    const json_t *objects = json_object_get(report, "gpus");
    for (size_t i = 0; i < json_array_size(objects); i++)
        json_object_del(json_array_get(objects, i), "processes");
    g_autofree char *text = json_dumps(report, JSON_COMPACT);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
        log_line("warning: cannot remember the GPUs for the next start: %s", error->message);
}
