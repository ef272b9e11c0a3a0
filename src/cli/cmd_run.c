/* gpuaas run: waits for GPUs, and runs a command on them in this terminal.
 *
 * This process only talks: to the service, and to the user. Its child, the supervisor, holds the
 * job to its deadline, and the service signals that directly. So nothing depends on this process
 * staying awake or alive; the service cancels the job when it is gone. */
#include <inttypes.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/attempt.h"
#include "cli/client.h"
#include "cli/follower.h"
#include "cli/job_options.h"
#include "local/supervisor.h"

enum {
    EXIT_PREEMPTED = 75,   /* EX_TEMPFAIL */
    EXIT_TIME_LIMIT = 124, /* as timeout(1) has it */
    EXIT_BY_SIGNAL = 128,
    RETRY_PAUSE_MS = 250,
};

typedef struct {
    char **command;
    sigset_t original_mask;
    int signals;
    int signal;          /* the last that we got, or 0 */
    bool signal_is_late; /* it came after notice, so the user doesn't want another turn */
    bool interrupted;    /* we have had SIGINT */
    Follower follower;
    size_t starts_used;
    Ending ending; /* of the last attempt */
} Session;

/* Signals that we were told to ignore, as by nohup, stay ignored. */
static bool catch_signals(Session *session, GError **error)
{
    sigset_t caught = supervisor_passed_signals();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigdelset(&caught, number);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&caught, SIGCHLD);
    session->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    /* Neither a closed stderr nor one that stops background writers is a reason to end the job. */
    sigaddset(&caught, SIGPIPE);
    sigaddset(&caught, SIGTTOU);
    sigprocmask(SIG_BLOCK, &caught, &session->original_mask);
    return session->signals >= 0 || error_set_errno(error, ERROR_FAILED, "cannot catch signals");
}

/* What is typed on the terminal reaches the command by itself. A hang-up may come only to us. */
static void take_signals(Session *session, const Attempt *attempt)
{
    struct signalfd_siginfo got;
    while (read(session->signals, &got, sizeof got) == sizeof got) {
        if (got.ssi_signo == SIGCHLD)
            continue;
        session->signal = (int)got.ssi_signo;
        session->interrupted |= got.ssi_signo == SIGINT;
        session->signal_is_late = follower_is(&session->follower, "stopping");
        if (attempt && (got.ssi_code != SI_KERNEL || got.ssi_signo == SIGHUP))
            attempt_pass_signal(attempt, session->signal);
    }
}

static bool make_attempt(Session *session, GError **error)
{
    Follower *follower = &session->follower;
    size_t starts = follower->starts;
    Attempt *attempt =
        attempt_start(follower->id, session->command, &session->original_mask, error);
    if (!attempt)
        return false;
    while (!attempt_is_over(attempt, &session->ending)) {
        if (follower_has_ended(follower) || !follower_wait(follower, session->signals, NULL))
            poll(&(struct pollfd){session->signals, POLLIN}, 1, -1);
        take_signals(session, attempt);
    }
    attempt_destroy(attempt);
    if (session->ending.outcome == OUTCOME_UNSTARTED) {
        poll(&(struct pollfd){session->signals, POLLIN}, 1, RETRY_PAUSE_MS);
        return true;
    }
    session->starts_used = starts;
    if (!session->signal_is_late)
        session->signal = 0; /* it was for the command */
    return true;
}

static bool expects_another_turn(const Session *session)
{
    return session->ending.outcome == OUTCOME_UNSTARTED ||
           (session->ending.outcome == OUTCOME_STOPPED &&
            client_flag(session->follower.job, "retry"));
}

/* After the last attempt this waits until the service has recorded the end, unless it is down. */
static bool follow(Session *session, GError **error)
{
    Follower *follower = &session->follower;
    for (take_signals(session, NULL); !session->signal; take_signals(session, NULL)) {
        bool expects = expects_another_turn(session);
        if (follower_has_ended(follower))
            return true;
        if (expects && follower_is(follower, "running") &&
            follower->starts > session->starts_used) {
            if (!make_attempt(session, error))
                return false;
            if (session->ending.outcome == OUTCOME_LOST)
                return error_set(error, ERROR_FAILED,
                                 "the supervisor of job %" PRId64 " is gone, so the job is ended",
                                 follower->id);
            if (follower_has_ended(follower) || session->signal)
                continue;
        }
        expects = expects_another_turn(session);
        if (!follower_wait(follower, session->signals, expects ? error : NULL))
            return !expects;
        if (!expects && follower->failures > 1)
            return true;
    }
    return true;
}

static int withdraw(const Session *session)
{
    g_autofree char *path = client_job_path(session->follower.id, "/cancel");
    /* If this fails, the service still sees that we are gone. */
    json_decref(client_post(path, NULL, NULL));
    command_say("job %" PRId64 " is withdrawn", session->follower.id);
    return EXIT_BY_SIGNAL + session->signal;
}

static int exit_status(const Session *session)
{
    const Ending *ending = &session->ending;
    if (session->signal && expects_another_turn(session))
        return withdraw(session);
    if (ending->outcome == OUTCOME_EXITED)
        return ending->exit_status;
    if (ending->outcome == OUTCOME_TIME_LIMIT)
        return EXIT_TIME_LIMIT;
    bool cancelled = g_str_equal(client_text(session->follower.job, "reason"), "cancelled");
    return ending->outcome == OUTCOME_STOPPED && !cancelled ? EXIT_PREEMPTED : EXIT_FAILED;
}

/* A shell leaves its loop or script on Ctrl-C only if the command died of the signal. */
static void die_of_interrupt(const Session *session)
{
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
    sigprocmask(SIG_SETMASK, &session->original_mask, NULL);
}

static int run(int argc, char **argv)
{
    JobOptions options = job_options_parse(
        argc, argv, true,
        "Waits for GPUs, and runs a command on them in this terminal.\v"
        "The exit status is the command's (128 + N after signal N), or 75 if it was preempted, "
        "124 if it reached its time limit, 1 if it was cancelled.");
    g_autoptr(json_t) request = options.request;
    if (options.dry_run)
        return job_options_dry_run(&options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_submit(request, &error);
    Session session = {.command = options.command, .ending.outcome = OUTCOME_UNSTARTED};
    if (!job || !catch_signals(&session, &error))
        return command_fail(error);
    follower_init(&session.follower, job);
    int status = follow(&session, &error) ? exit_status(&session) : command_fail(error);
    follower_clear(&session.follower);
    if (session.interrupted && status == EXIT_BY_SIGNAL + SIGINT)
        die_of_interrupt(&session);
    return status;
}

const Command cmd_run = {"run", "Run a command on GPUs, in this terminal", run};
