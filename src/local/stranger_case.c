#include "local/stranger_case.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/text.h"
#include "ledger/audit.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    FIRST_PERSON_UID = 1000
};

StrangerCase stranger_case_open(void)
{
    return (StrangerCase){.ends_at = NEVER, .killed_at = NEVER};
}

void stranger_case_drop(StrangerCase *file)
{
    bool is_reported = file->is_reported;
    *file = stranger_case_open();
    file->is_reported = is_reported;
}

/* Only to a terminal that is the user's own, and never waiting for it. */
static bool write_to_terminal(const GpuProcess *process, const char *message)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/2", process->id.pid);
    g_autofree char *path = g_file_read_link(link, NULL);
    if (!path ||
        !g_regex_match_simple("^/dev/pts/[0-9]+$", path, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        return false;
    int terminal = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return false;
    g_autofree char *printable = text_printable(message);
    g_autofree char *line = g_strdup_printf("\r\ngpuaas: %s\r\n", printable);
    struct stat facts;
    bool is_written = fstat(terminal, &facts) == 0 && facts.st_uid == process->uid &&
                      write(terminal, line, strlen(line)) > 0;
    close(terminal);
    return is_written;
}

static void tell(Service *service, const char *kind, const GpuProcess *process, const Gpu *gpu,
                 const char *consequence)
{
    g_autofree char *message =
        g_strdup_printf("process %d of %s uses GPU %d outside any job%s", process->id.pid,
                        process->user, gpu->index, consequence);
    bool is_heard = *consequence && write_to_terminal(process, message);
    log_line("warning: %s", message);
    audit_append(service_ledger(service),
                 (AuditRecord){clock_now(), kind, .user = process->user, .message = message},
                 json_pack("{si so sb}", "pid", process->id.pid, "uuid", json_text(gpu->uuid),
                           "on_terminal", is_heard));
    service_ask_for_turn(service);
}

static void warn(StrangerCase *file, Service *service, const GpuProcess *process, const Gpu *gpu)
{
    Millis warning = service_policy(service)->strangers.warning;
    bool ends = file->warned_of == STRANGERS_END;
    g_autofree char *consequence =
        g_strdup_printf("%s%s; stop it, or make it a job with 'gpuaas adopt %d'",
                        ends ? ", and will be ended in " : "",
                        ends ? quantity_duration(warning).text : "", process->id.pid);
    file->ends_at = ends ? clock_now() + warning : NEVER;
    tell(service, "stranger.warned", process, gpu, consequence);
}

static void end(StrangerCase *file, Service *service, const GpuProcess *process, const Gpu *gpu)
{
    Millis grace = service_policy(service)->rules.grace;
    g_autofree char *consequence =
        g_strdup_printf(", and is ended: it has %s to stop", quantity_duration(grace).text);
    file->killed_at = clock_now() + grace;
    tell(service, "stranger.ended", process, gpu, consequence);
    if (!process_signal(process->id, SIGTERM, 0) && errno != ESRCH)
        log_line("warning: cannot end process %d: %s", process->id.pid, g_strerror(errno));
}

void stranger_case_pursue(StrangerCase *file, Service *service, const GpuProcess *process,
                          const Gpu *gpu)
{
    const StrangerRules *rules = &service_policy(service)->strangers;
    bool is_spared = process->uid < FIRST_PERSON_UID && !rules->includes_system_users;
    StrangerAction action = is_spared ? STRANGERS_REPORT : rules->then;
    if (!file->is_reported)
        tell(service, "stranger.seen", process, gpu, "");
    file->is_reported = true;
    if (action != file->warned_of) {
        stranger_case_drop(file);
        file->warned_of = action;
        if (action != STRANGERS_REPORT)
            warn(file, service, process, gpu);
    } else if (clock_now() >= file->killed_at) {
        process_signal(process->id, SIGKILL, 0);
    } else if (clock_now() >= file->ends_at && file->killed_at >= NEVER) {
        end(file, service, process, gpu);
    }
}
