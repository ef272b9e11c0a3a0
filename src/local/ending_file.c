#include "local/ending_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"

enum {
    /* Always this long, so that the last write needs no more room on the disk than the first. */
    FILE_BYTES = 128,
    LARGEST_EXIT_STATUS = 255,
};

static const char *const OUTCOME_NAMES[] = {
    [OUTCOME_EXITED] = "exited",         [OUTCOME_STOPPED] = "stopped",
    [OUTCOME_TIME_LIMIT] = "time-limit", [OUTCOME_UNSTARTED] = "unstarted",
    [OUTCOME_REBOOTED] = "shutdown",     [OUTCOME_LOST] = "lost",
};

bool ending_file_create(const char *path, uid_t owner, GError **error)
{
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool made = (file >= 0 && fchown(file, owner, (gid_t)-1) == 0) ||
                error_set_errno(error, ERROR_FAILED, "cannot create %s", path);
    if (file >= 0)
        close(file);
    return made;
}

bool ending_file_write(int file, Ending ending, GError **error)
{
    g_autofree char *json =
        g_strdup_printf("{\"outcome\": \"%s\", \"exit_status\": %d, \"at_ms\": %" PRId64 "}",
                        OUTCOME_NAMES[ending.outcome], ending.exit_status, ending.at);
    g_autofree char *line = g_strdup_printf("%-*s\n", FILE_BYTES - 1, json);
    return (pwrite(file, line, FILE_BYTES, 0) == FILE_BYTES && fsync(file) == 0) ||
           error_set_errno(error, ERROR_FAILED, "cannot record the job's state");
}

static Ending parse(const char *text, size_t length, Ending lost)
{
    g_autoptr(json_t) json = json_loadb(text, length, 0, NULL);
    const char *name = NULL;
    json_int_t status = 0;
    json_int_t at = 0;
    if (json_unpack(json, "{ss sI sI}", "outcome", &name, "exit_status", &status, "at_ms", &at) ||
        status < 0 || status > LARGEST_EXIT_STATUS)
        return lost;
    for (Outcome outcome = 0; outcome < OUTCOME_LOST; outcome++)
        if (g_str_equal(name, OUTCOME_NAMES[outcome]))
            return (Ending){outcome, (int)status, at};
    return lost;
}

static Ending read_as_written(const char *path, Millis now)
{
    const Ending lost = {OUTCOME_LOST, NO_EXIT_STATUS, now};
    /* Without O_NONBLOCK, the file's owner could hold us up with a lease. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return lost;
    char text[FILE_BYTES];
    ssize_t length = read(file, text, sizeof text);
    close(file);
    if (length == 0)
        return (Ending){OUTCOME_UNSTARTED, NO_EXIT_STATUS, now};
    return length < 0 ? lost : parse(text, (size_t)length, lost);
}

Ending ending_file_read(const char *path, ProcessId supervisor, Millis now)
{
    Ending ending = read_as_written(path, now);
    if (ending_is_unseen(ending) && process_is_of_earlier_boot(supervisor))
        return (Ending){OUTCOME_REBOOTED, NO_EXIT_STATUS, now};
    if (ending.outcome == OUTCOME_REBOOTED)
        ending.outcome = OUTCOME_EXITED;
    return ending;
}
