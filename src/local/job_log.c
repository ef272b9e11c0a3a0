#include "local/job_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "local/handle.h"

enum {
    PIECE_BYTES = 256 << 10
};

int job_log_open(const StateDir *state, const Record *record, GError **error)
{
    g_autofree char *path = state_dir_log_path(state, record_whole_job(record));
    int log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    /* So that it counts as its user's. The folder still keeps everyone out. */
    if (log >= 0 && fchown(log, handle_from_text(record->handle).uid, (gid_t)-1) == 0)
        return log;
    error_set_errno(error, ERROR_FAILED, "cannot open %s", path);
    if (log >= 0)
        close(log);
    return -1;
}

static bool ends_mid_line(int log)
{
    off_t size = lseek(log, 0, SEEK_END);
    char last = '\n';
    return size > 0 && pread(log, &last, 1, size - 1) == 1 && last != '\n';
}

static char *line_of(const char *message)
{
    g_autofree char *printable = text_printable(message);
    return g_strconcat("gpuaas: ", printable, "\n", NULL);
}

bool job_log_tell(const StateDir *state, const Record *record, const char *message, GError **error)
{
    int log = job_log_open(state, record, error);
    if (log < 0)
        return false;
    g_autofree char *told = line_of(message);
    g_autofree char *line = g_strconcat(ends_mid_line(log) ? "\n" : "", told, NULL);
    bool written = write(log, line, strlen(line)) >= 0 ||
                   error_set_errno(error, ERROR_FAILED, "cannot write to the job's log");
    close(log);
    return written;
}

bool job_log_exists(const StateDir *state, JobId job)
{
    g_autofree char *path = state_dir_log_path(state, job);
    return access(path, F_OK) == 0;
}

bool job_log_goes_past(const StateDir *state, JobId job, const char *message)
{
    g_autofree char *path = state_dir_log_path(state, job);
    int log = open(path, O_RDONLY | O_CLOEXEC);
    if (log < 0)
        return errno != ENOENT;
    g_autofree char *line = line_of(message);
    size_t length = strlen(line);
    g_autofree char *end = g_malloc0(length + 1);
    off_t size = lseek(log, 0, SEEK_END);
    bool ends_there = pread(log, end, length, size - (off_t)length) > 0 && g_str_equal(end, line);
    close(log);
    return size != 0 && !ends_there;
}

/* A hole is what log_space.h has dropped. */
static GString *read_piece(int log, int64_t *offset, int64_t size)
{
    GString *piece = g_string_new(NULL);
    off_t hole = lseek(log, *offset, SEEK_HOLE);
    if (hole == *offset) {
        off_t data = lseek(log, *offset, SEEK_DATA);
        *offset = data < 0 ? size : data;
        g_string_printf(piece,
                        "\ngpuaas: %" PRId64 " bytes were dropped here, as the log was too long\n",
                        *offset - hole);
        return piece;
    }
    g_string_set_size(piece, (size_t)CLAMP(MIN(hole, size) - *offset, 0, PIECE_BYTES));
    ssize_t length = pread(log, piece->str, piece->len, *offset);
    if (length < 0) {
        g_string_free(piece, TRUE);
        return NULL;
    }
    *offset += length;
    return g_string_truncate(piece, (size_t)length);
}

GString *job_log_read(const StateDir *state, JobId job, int64_t *offset, int64_t *size,
                      GError **error)
{
    g_autofree char *path = state_dir_log_path(state, job);
    int log = open(path, O_RDONLY | O_CLOEXEC);
    *size = 0;
    if (log < 0 && errno == ENOENT)
        return g_string_new(NULL);
    GString *piece = NULL;
    if (log >= 0) {
        *size = lseek(log, 0, SEEK_END);
        piece = read_piece(log, offset, *size);
    }
    if (!piece)
        error_set_errno(error, ERROR_FAILED, "cannot read %s", path);
    if (log >= 0)
        close(log);
    return piece;
}
