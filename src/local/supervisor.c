#include "local/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "local/ending_file.h"
#include "local/log_space.h"
#include "local/process_tree.h"
#include "local/run_files.h"
#include "local/user_limits.h"
#include "service/clock.h"

#define NOTICE_SIGNAL SIGRTMIN
#define EXTENSION_SIGNAL (SIGRTMIN + 1)

enum {
    KILL_AGAIN_MS = 50,
    LONGEST_SHUTDOWN_MS = 300000,
    COPY_BYTES = 64 << 10,
    LARGEST_PIPE_BYTES = 1 << 20,
};

typedef struct {
    const Terms *terms;
    char *const *command;
    const Launch *launch; /* NULL if attached */
    sigset_t command_mask;
    CommandNews *news; /* NULL unless attached */
    ProcessId client;

    ProcessId self;
    int ending_file;
    int signals;
    /* The job writes to a pipe, since `> /dev/stderr` would empty a file that it had directly. */
    int output[2];
    LogWriter log;
    Millis shutdown_until; /* at a shutdown every process gets SIGTERM, we too */

    pid_t main_pid; /* 0 once it has been reaped */
    bool main_is_suspended;
    bool stopping;
    Millis due; /* the time limit, and once stopping the deadline */
    Ending ending;
} Supervisor;

static Millis steady_now(void)
{
    return g_get_monotonic_time() / 1000;
}

sigset_t supervisor_passed_signals(void)
{
    const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        sigaddset(&set, passed[i]);
    return set;
}

bool supervisor_give_notice(ProcessId supervisor, Millis time_left)
{
    return process_signal(supervisor, NOTICE_SIGNAL, (int)CLAMP(time_left, 1, INT_MAX)) &&
           process_signal(supervisor, SIGCONT, 0);
}

/* In seconds, as milliseconds would reach only 24 days. */
bool supervisor_extend(ProcessId supervisor, Millis time_left)
{
    return process_signal(supervisor, EXTENSION_SIGNAL,
                          (int)CLAMP(time_left / SECOND_MS, 0, INT_MAX));
}

/* As a shell gives it: 128 + N after signal N. */
static int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/* The first cause decides the outcome; a later one can only bring the deadline forward. */
static void stop(Supervisor *run, Outcome cause, Millis time_left)
{
    Millis deadline = steady_now() + time_left;
    run->due = run->stopping ? MIN(run->due, deadline) : deadline;
    run_files_write_deadline(run->terms->ending_path, clock_now() + run->due - steady_now());
    if (run->stopping)
        return;
    run->stopping = true;
    run->ending.outcome = cause;
    /* An attached command shares its group with the caller. */
    process_tree_signal_with_group(run->self, run->launch ? run->main_pid : 0,
                                   cause == OUTCOME_EXITED ? SIGTERM : run->terms->notice_signal);
    process_tree_signal(run->self, SIGCONT);
}

static void tell_client(Supervisor *run, int status)
{
    if (WIFSIGNALED(status))
        run->news->ended_by = WTERMSIG(status);
    if (WIFSIGNALED(status) || WIFEXITED(status))
        run->news->pid = 0;
    run->news->suspended_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
    if (WIFSTOPPED(status) || run->main_is_suspended)
        process_signal(run->client, WIFSTOPPED(status) ? SIGCHLD : SIGCONT, 0);
    run->main_is_suspended = WIFSTOPPED(status);
}

/* Returns whether any process is left. */
static bool reap(Supervisor *run)
{
    int status = 0;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
        if (pid == run->main_pid && run->news)
            tell_client(run, status);
        if (pid == run->main_pid && (WIFEXITED(status) || WIFSIGNALED(status))) {
            run->main_pid = 0;
            run->ending.exit_status = exit_status_of(status);
        }
    }
    if (pid == 0 && !run->main_pid && !run->stopping)
        stop(run, OUTCOME_EXITED, run->terms->grace);
    return pid == 0;
}

static void extend(Supervisor *run, Millis time_left)
{
    if (!run->stopping)
        run->due = MAX(run->due, steady_now() + time_left);
}

static void take_signals(Supervisor *run)
{
    struct signalfd_siginfo signal;
    while (read(run->signals, &signal, sizeof signal) == sizeof signal) {
        if (run->launch && signal.ssi_signo == SIGTERM) {
            run->shutdown_until = steady_now() + LONGEST_SHUTDOWN_MS;
            continue;
        }
        /* Reaping comes first: a command that has already ended was not stopped by notice. */
        if (!reap(run))
            return;
        if ((int)signal.ssi_signo == NOTICE_SIGNAL)
            stop(run, OUTCOME_STOPPED, signal.ssi_int);
        else if ((int)signal.ssi_signo == EXTENSION_SIGNAL)
            extend(run, (Millis)signal.ssi_int * SECOND_MS);
        else if (signal.ssi_signo != SIGCHLD && run->main_pid &&
                 (signal.ssi_signo != SIGCONT || run->main_is_suspended))
            kill(run->main_pid, (int)signal.ssi_signo);
    }
}

/* Returns whether there was any. What the disk has no room for is dropped; the job goes on. */
static bool copy_output(Supervisor *run)
{
    char bytes[COPY_BYTES];
    ssize_t length = run->launch ? read(run->output[0], bytes, sizeof bytes) : 0;
    if (length > 0)
        log_space_write(&run->log, bytes, (size_t)length);
    return length > 0;
}

static void wait_for_tree(Supervisor *run)
{
    while (reap(run)) {
        if (!run->stopping && steady_now() >= run->due)
            stop(run, OUTCOME_TIME_LIMIT, run->terms->grace);
        Millis patience = run->due - steady_now();
        /* Again and again, for what was forked while we were killing. */
        if (run->stopping && patience <= 0) {
            process_tree_signal(run->self, SIGKILL);
            patience = KILL_AGAIN_MS;
        }
        struct pollfd sources[] = {{run->signals, POLLIN}, {run->output[0], POLLIN}};
        poll(sources, G_N_ELEMENTS(sources), (int)CLAMP(patience, 0, INT_MAX));
        take_signals(run);
        copy_output(run);
    }
    for (int i = 0; i < LARGEST_PIPE_BYTES / COPY_BYTES && copy_output(run); i++)
        continue;
}

G_NORETURN static void become_command(const Supervisor *run)
{
    if (run->launch) {
        setsid();
        dup2(run->output[1], STDOUT_FILENO);
        dup2(run->output[1], STDERR_FILENO);
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
        launch_enter(run->launch);
    }
    sigprocmask(SIG_SETMASK, &run->command_mask, NULL);
    launch_exec(run->command, run->terms->variables);
}

/* The pipe is the user's, so that the job can open it again as /dev/stdout. We keep its writing
 * end too, so that it never reads as ended. */
static bool open_output(Supervisor *run)
{
    return pipe2(run->output, O_CLOEXEC) == 0 && fcntl(run->output[0], F_SETFL, O_NONBLOCK) == 0 &&
           fchown(run->output[1], run->launch->uid, (gid_t)-1) == 0;
}

static bool prepare(Supervisor *run, GError **error)
{
    run->ending_file = open(run->terms->ending_path, O_WRONLY | O_CLOEXEC);
    if (run->ending_file < 0)
        return error_set_errno(error, ERROR_FAILED, "cannot open %s", run->terms->ending_path);
    sigset_t heard = supervisor_passed_signals();
    if (run->launch)
        sigemptyset(&heard);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, NOTICE_SIGNAL);
    sigaddset(&heard, EXTENSION_SIGNAL);
    signal(SIGCHLD, SIG_DFL);
    run->signals = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK);
    ProcessFacts self;
    if (run->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        !process_look_up(getpid(), &self) || (run->launch && !open_output(run)))
        return error_set_errno(error, ERROR_FAILED, "cannot supervise the job");
    run->self = self.id;
    return true;
}

/* Out of the command's group, so that what stops or kills the whole group spares us. If that leads
 * the session, out of that too, or the kernel would take us for a shell that can undo a Ctrl-Z. */
static void step_aside(void)
{
    if (getpgrp() == getsid(0))
        setsid();
    else
        setpgid(0, 0);
}

static bool has_notice(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, NOTICE_SIGNAL);
}

/* The descriptors are left for the process's exit to close. */
static bool supervise(Supervisor *run, GError **error)
{
    run->output[0] = -1;
    run->ending = (Ending){OUTCOME_UNSTARTED, NO_EXIT_STATUS, clock_now()};
    if (!prepare(run, error))
        return false;
    if (has_notice())
        return true;
    if (!ending_file_write(run->ending_file, (Ending){OUTCOME_LOST, NO_EXIT_STATUS}, error))
        return false;
    run->main_pid = fork();
    if (run->main_pid < 0)
        return error_set_errno(error, ERROR_FAILED, "cannot start the command");
    if (run->main_pid == 0)
        become_command(run);
    if (run->news)
        run->news->pid = run->main_pid;
    step_aside();
    run->ending.outcome = OUTCOME_EXITED;
    run->due = steady_now() + run->terms->time_left;
    wait_for_tree(run);
    take_signals(run);
    if (run->ending.outcome == OUTCOME_EXITED && steady_now() < run->shutdown_until)
        run->ending.outcome = OUTCOME_REBOOTED;
    run->ending.at = clock_now();
    /* If this fails the file still says "lost", which is then the truth for the service. */
    ending_file_write(run->ending_file, run->ending, NULL);
    return true;
}

bool supervisor_run_detached(const Terms *terms, const Launch *launch, GError **error)
{
    Supervisor run = {.terms = terms, .command = launch->command, .launch = launch};
    UserLimits limits;
    if (!user_limits_read(&limits, error))
        return false;
    run.log = (LogWriter){STDERR_FILENO, limits.log_bytes_of_job};
    sigemptyset(&run.command_mask);
    return supervise(&run, error);
}

bool supervisor_run_attached(const Terms *terms, char *const *command, const sigset_t *mask,
                             CommandNews *news, Ending *ending, GError **error)
{
    ProcessFacts client = {0};
    process_look_up(getppid(), &client);
    Supervisor run = {.terms = terms,
                      .command = command,
                      .command_mask = *mask,
                      .news = news,
                      .client = client.id};
    bool supervised = supervise(&run, error);
    *ending = run.ending;
    return supervised;
}
