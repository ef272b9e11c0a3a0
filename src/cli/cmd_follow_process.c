/* The command of an adopted job: it stands for the process, and passes signals on to it. */
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/command.h"
#include "local/process_tree.h"
#include "local/run_files.h"
#include "local/supervisor.h"
#include "service/clock.h"

enum {
    WATCH_MS = 100,
    /* At the deadline we are killed ourselves. */
    HEAD_START_MS = 2 * WATCH_MS,
};

static void signal_family(GArray *family, int signal)
{
    process_tree_gather(family);
    for (guint i = 0; i < family->len; i++)
        process_signal(g_array_index(family, ProcessFacts, i).id, signal, 0);
}

static Millis deadline(void)
{
    return run_files_read_deadline(g_getenv("GPUAAS_DEADLINE_FILE"));
}

/* A wrapper script dies of the notice at once, and then only we know which its children were. */
static void see_out(GArray *family)
{
    for (process_tree_gather(family); family->len; process_tree_gather(family)) {
        if (clock_now() >= deadline() - HEAD_START_MS) {
            signal_family(family, SIGSTOP);
            signal_family(family, SIGKILL);
        }
        poll(NULL, 0, WATCH_MS);
    }
}

static int follow(int argc, char **argv)
{
    ProcessId process = process_from_text(argc > 1 ? argv[1] : NULL);
    sigset_t passed = supervisor_passed_signals();
    sigprocmask(SIG_BLOCK, &passed, NULL);
    struct pollfd sources[] = {{process_open(process), POLLIN},
                               {signalfd(-1, &passed, SFD_NONBLOCK), POLLIN}};
    if (sources[1].fd < 0 || (sources[0].fd < 0 && !process_is_gone(process))) {
        command_say("cannot follow process %d", process.pid);
        return EXIT_FAILED;
    }
    command_say("following process %d, whose output stays where it was", process.pid);
    g_autoptr(GArray) family = g_array_new(FALSE, FALSE, sizeof(ProcessFacts));
    g_array_append_vals(family, &(ProcessFacts){.id = process}, 1);
    while (sources[0].fd >= 0 && !sources[0].revents) {
        poll(sources, G_N_ELEMENTS(sources), -1);
        struct signalfd_siginfo signal;
        while (read(sources[1].fd, &signal, sizeof signal) == sizeof signal) {
            signal_family(family, (int)signal.ssi_signo);
            if (deadline() < NEVER) {
                signal_family(family, SIGCONT);
                see_out(family);
            }
        }
    }
    command_say("process %d has ended; only its parent knows its exit status", process.pid);
    return EXIT_DONE;
}

const Command cmd_follow_process = {"follow-process", NULL, follow};
