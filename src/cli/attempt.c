#include "cli/attempt.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"
#include "local/supervisor.h"
#include "local/terminal.h"

typedef struct {
    Ending ending;
    CommandNews news;
} Shared;

struct Attempt {
    pid_t supervisor;
    Shared *shared; /* in memory that we share with it */
    Terminal terminal;
    bool command_had_terminal; /* for a group of its own, when it was last suspended */
};

static Ending supervise(JobId job, char *const *command, const sigset_t *mask, CommandNews *news)
{
    Ending ending = {OUTCOME_UNSTARTED, NO_EXIT_STATUS};
    g_autoptr(GError) error = NULL;
    g_autofree char *path = client_job_path(job, "/supervisor");
    g_autoptr(json_t) answer = client_post(path, NULL, &error);
    const json_t *granted = json_object_get(answer, "terms");
    g_autoptr(Terms) terms = json_is_object(granted) ? terms_read(granted, &error) : NULL;
    if (terms)
        supervisor_run_attached(terms, command, mask, news, &ending, &error);
    if (error && !client_is_unreachable(error)) {
        command_say("%s", error->message);
        ending.outcome = OUTCOME_LOST;
    }
    return ending;
}

Attempt *attempt_start(JobId job, char *const *command, const sigset_t *mask, GError **error)
{
    Shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        error_set_errno(error, ERROR_FAILED, "cannot map memory");
        return NULL;
    }
    shared->ending = (Ending){OUTCOME_LOST, NO_EXIT_STATUS};
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){.shared = shared, .terminal = terminal_save()};
    attempt->supervisor = fork();
    if (attempt->supervisor < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot start the job's supervisor");
        attempt_destroy(attempt);
        return NULL;
    }
    if (attempt->supervisor == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, NULL);
        prctl(PR_SET_NAME, "gpuaas-job");
        shared->ending = supervise(job, command, mask, &shared->news);
        _exit(EXIT_DONE);
    }
    return attempt;
}

void attempt_destroy(Attempt *attempt)
{
    if (!attempt)
        return;
    munmap(attempt->shared, sizeof *attempt->shared);
    g_free(attempt);
}

/* The group that the command has left ours for, as shells and timeout(1) do; or 0. */
static pid_t own_group(const Attempt *attempt)
{
    pid_t command = attempt->shared->news.pid;
    return command && getpgid(command) == command ? command : 0;
}

/* What is typed on the terminal goes to our whole group. A hang-up may come only to us. */
void attempt_pass_signal(const Attempt *attempt, const struct signalfd_siginfo *got)
{
    int signal = (int)got->ssi_signo;
    bool is_typed = got->ssi_code == SI_KERNEL && signal != SIGHUP;
    pid_t group = own_group(attempt);
    if ((pid_t)got->ssi_pid == attempt->supervisor)
        return;
    if (group && signal == SIGCONT && attempt->command_had_terminal &&
        terminal_foreground() == getpgrp())
        terminal_hand_to(group);
    if (group && (is_typed || signal == SIGCONT))
        killpg(group, signal);
    else if (!is_typed)
        kill(attempt->supervisor, signal);
}

int attempt_take_suspension(Attempt *attempt)
{
    CommandNews *news = &attempt->shared->news;
    int signal = atomic_exchange(&news->suspended_by, 0);
    /* The news may be old, if we were stopped too. */
    ProcessFacts command;
    if (!signal || !process_look_up(news->pid, &command) || !command.suspended)
        return 0;
    attempt->command_had_terminal = terminal_foreground() == command.id.pid;
    return signal;
}

bool attempt_is_over(Attempt *attempt, Ending *ending, int *fatal_signal)
{
    if (waitpid(attempt->supervisor, NULL, WNOHANG) == 0)
        return false;
    *ending = attempt->shared->ending;
    *fatal_signal = attempt->shared->news.ended_by;
    if (*fatal_signal || ending->outcome != OUTCOME_EXITED)
        terminal_restore(&attempt->terminal);
    return true;
}
