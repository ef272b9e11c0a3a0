#include "local/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Of /proc/PID/stat, counted from the field after the name. */
enum {
    STAT_STATE = 0,
    STAT_PARENT = 1,
    STAT_GROUP = 2,
    STAT_THREADS = 17,
    STAT_START = 19,
};

static bool read_start_of(const char *path, char *buffer, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, buffer, size - 1);
    int cause = length == 0 || errno == ENOENT ? ESRCH : errno;
    if (file >= 0)
        close(file);
    buffer[MAX(length, 0)] = '\0';
    errno = cause;
    return length > 0;
}

static bool find_boot(uint32_t *boot)
{
    static _Atomic uint32_t known;
    char digits[9];
    if (!known && !read_start_of("/proc/sys/kernel/random/boot_id", digits, sizeof digits))
        return false;
    if (!known)
        known = (uint32_t)g_ascii_strtoull(digits, NULL, 16);
    *boot = known;
    return true;
}

bool process_look_up(pid_t pid, ProcessFacts *facts)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    char line[1024];
    uint32_t boot = 0;
    if (!find_boot(&boot) || !read_start_of(path, line, sizeof line))
        return false;
    /* The name is in brackets, and may hold anything. */
    const char *name_end = strrchr(line, ')');
    g_auto(GStrv) fields = g_strsplit(name_end && name_end[1] ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= STAT_START) {
        errno = EIO;
        return false;
    }
    *facts = (ProcessFacts){
        .id = {pid, g_ascii_strtoull(fields[STAT_START], NULL, 10), boot},
        .parent = (pid_t)g_ascii_strtoll(fields[STAT_PARENT], NULL, 10),
        .group = (pid_t)g_ascii_strtoll(fields[STAT_GROUP], NULL, 10),
        /* A process shows as a zombie once its first thread has ended. */
        .alive = !strchr("ZX", *fields[STAT_STATE]) ||
                 g_ascii_strtoll(fields[STAT_THREADS], NULL, 10) > 1,
        .suspended = *fields[STAT_STATE] == 'T',
    };
    return true;
}

bool process_real_uid(pid_t pid, uid_t *uid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    char text[1024];
    const char *line = read_start_of(path, text, sizeof text) ? strstr(text, "\nUid:") : NULL;
    if (line)
        *uid = (uid_t)g_ascii_strtoull(line + strlen("\nUid:"), NULL, 10);
    return line != NULL;
}

char *process_read_variable(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", pid);
    g_autofree char *variables = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &variables, &length, NULL))
        return NULL;
    for (const char *at = variables; at < variables + length; at += strlen(at) + 1)
        if (g_str_has_prefix(at, name) && at[strlen(name)] == '=')
            return g_strdup(at + strlen(name) + 1);
    return NULL;
}

bool process_is_of_earlier_boot(ProcessId process)
{
    uint32_t boot = 0;
    return find_boot(&boot) && process.boot != boot;
}

bool process_same(ProcessId a, ProcessId b)
{
    return a.pid == b.pid && a.start_ticks == b.start_ticks && a.boot == b.boot;
}

bool process_is_gone(ProcessId process)
{
    ProcessFacts facts;
    if (!process_look_up(process.pid, &facts))
        return errno == ESRCH;
    return !process_same(facts.id, process) || !facts.alive;
}

int process_open(ProcessId process)
{
    /* Checked after opening, so that the descriptor is known to be for this very process. */
    int pidfd = (int)syscall(SYS_pidfd_open, process.pid, 0);
    if (pidfd < 0)
        return -1;
    ProcessFacts facts;
    bool found = process_look_up(process.pid, &facts);
    if (found && process_same(facts.id, process))
        return pidfd;
    int cause = found ? ESRCH : errno;
    close(pidfd);
    errno = cause;
    return -1;
}

bool process_signal(ProcessId process, int signal, int value)
{
    int pidfd = process_open(process);
    if (pidfd < 0)
        return false;
    siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};
    info.si_value.sival_int = value;
    bool sent = syscall(SYS_pidfd_send_signal, pidfd, signal, value ? &info : NULL, 0) == 0;
    int cause = errno;
    close(pidfd);
    errno = cause;
    return sent;
}

ProcessText process_to_text(ProcessId process)
{
    ProcessText out;
    g_snprintf(out.text, sizeof out.text, "%d.%" PRIu64 ".%" PRIu32, process.pid,
               process.start_ticks, process.boot);
    return out;
}

ProcessId process_from_text(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ".", -1);
    if (g_strv_length(parts) != 3)
        return (ProcessId){0};
    return (ProcessId){(pid_t)g_ascii_strtoll(parts[0], NULL, 10),
                       g_ascii_strtoull(parts[1], NULL, 10),
                       (uint32_t)g_ascii_strtoull(parts[2], NULL, 10)};
}
