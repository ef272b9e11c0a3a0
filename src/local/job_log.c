#include "local/job_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

enum {
    PIECE_BYTES = 256 << 10
};

int job_log_open(const StateDir *state, JobId job, GError **error)
{
    g_autofree char *path = state_dir_log_path(state, job);
    int log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0)
        error_set_errno(error, ERROR_FAILED, "cannot open %s", path);
    return log;
}

static bool ends_mid_line(int log)
{
    off_t size = lseek(log, 0, SEEK_END);
    char last = '\n';
    return size > 0 && pread(log, &last, 1, size - 1) == 1 && last != '\n';
}

bool job_log_tell(const StateDir *state, JobId job, const char *message, GError **error)
{
    int log = job_log_open(state, job, error);
    if (log < 0)
        return false;
    g_autofree char *printable = text_printable(message);
    g_autofree char *line =
        g_strconcat(ends_mid_line(log) ? "\n" : "", "gpuaas: ", printable, "\n", NULL);
    bool written = write(log, line, strlen(line)) >= 0 ||
                   error_set_errno(error, ERROR_FAILED, "cannot write to the job's log");
    close(log);
    return written;
}

GString *job_log_read(const StateDir *state, JobId job, int64_t offset, int64_t *size,
                      GError **error)
{
    g_autofree char *path = state_dir_log_path(state, job);
    int log = open(path, O_RDONLY | O_CLOEXEC);
    *size = 0;
    if (log < 0 && errno == ENOENT)
        return g_string_new(NULL);
    g_autofree char *bytes = g_malloc(PIECE_BYTES);
    ssize_t length = log < 0 ? -1 : pread(log, bytes, PIECE_BYTES, offset);
    if (length < 0)
        error_set_errno(error, ERROR_FAILED, "cannot read %s", path);
    if (log >= 0) {
        *size = lseek(log, 0, SEEK_END);
        close(log);
    }
    return length < 0 ? NULL : g_string_new_len(bytes, length);
}
