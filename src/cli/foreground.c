#include "cli/foreground.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/attempt.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/follower.h"
#include "cli/job_state.h"
#include "cli/signals.h"
#include "local/supervisor.h"
#include "local/terminal.h"

enum {
    EXIT_PREEMPTED = 75,   /* EX_TEMPFAIL */
    EXIT_TIME_LIMIT = 124, /* as timeout(1) has it */
    RETRY_PAUSE_MS = 250,
    HANG_UP_PATIENCE_US = 3 * G_USEC_PER_SEC,
};

typedef struct {
    char **command;
    Signals signals;
    int signal;          /* the last that we got, or 0 */
    bool signal_is_late; /* it came after notice, so the user doesn't want another turn */
    bool interrupted;    /* we have had SIGINT */
    bool had_terminal;
    int64_t hung_up_at_us; /* or 0 */
    Follower follower;
    size_t starts_used;
    Ending ending;    /* of the last attempt */
    int fatal_signal; /* that ended its command, or 0 */
} Foreground;

static bool has_terminal(void)
{
    return terminal_foreground() >= 0;
}

static bool catch_signals(Foreground *self, GError **error)
{
    sigset_t wanted = supervisor_passed_signals();
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTTIN);
    return signals_catch(&self->signals, wanted, error);
}

static void note_signal(Foreground *self, int number)
{
    self->signal = number;
    self->interrupted |= number == SIGINT;
    self->signal_is_late = job_is(self->follower.job, "stopping");
    if (number == SIGHUP && self->had_terminal)
        self->hung_up_at_us = g_get_monotonic_time();
}

/* The user's shell sees only us, so we are suspended when the command is, and not otherwise. */
static void take_signals(Foreground *self, Attempt *attempt)
{
    struct signalfd_siginfo got;
    while (read(self->signals.fd, &got, sizeof got) == sizeof got) {
        int number = (int)got.ssi_signo;
        bool suspends = number == SIGTSTP || number == SIGTTIN;
        if (number == SIGCHLD)
            continue;
        if (suspends && !attempt)
            signals_yield_to(number);
        else if (!suspends && number != SIGCONT)
            note_signal(self, number);
        if (attempt)
            attempt_pass_signal(attempt, &got);
    }
    int suspension = attempt ? attempt_take_suspension(attempt) : 0;
    if (suspension)
        signals_yield_to(suspension);
}

/* A command that outlasts its terminal would hold its GPUs unseen. */
static void mind_hang_up(Foreground *self)
{
    if (self->hung_up_at_us &&
        g_get_monotonic_time() - self->hung_up_at_us >= HANG_UP_PATIENCE_US &&
        (has_terminal() || follower_withdraw(&self->follower)))
        self->hung_up_at_us = 0;
}

static bool make_attempt(Foreground *self, GError **error)
{
    Follower *follower = &self->follower;
    size_t starts = follower->starts;
    Attempt *attempt =
        attempt_start(follower->id, self->command, &self->signals.original_mask, error);
    if (!attempt)
        return false;
    while (!attempt_is_over(attempt, &self->ending, &self->fatal_signal)) {
        if (job_has_ended(follower->job) || !follower_wait(follower, self->signals.fd, NULL))
            poll(&(struct pollfd){self->signals.fd, POLLIN}, 1, -1);
        take_signals(self, attempt);
        mind_hang_up(self);
    }
    attempt_destroy(attempt);
    if (self->ending.outcome == OUTCOME_UNSTARTED) {
        poll(&(struct pollfd){self->signals.fd, POLLIN}, 1, RETRY_PAUSE_MS);
        return true;
    }
    self->starts_used = starts;
    if (!self->signal_is_late)
        self->signal = 0; /* it was for the command */
    return true;
}

static bool expects_another_turn(const Foreground *self)
{
    return self->ending.outcome == OUTCOME_UNSTARTED ||
           (self->ending.outcome == OUTCOME_STOPPED && client_flag(self->follower.job, "retry"));
}

/* After the last attempt this waits until the service has recorded the end, unless it is down. */
static bool follow(Foreground *self, GError **error)
{
    Follower *follower = &self->follower;
    for (take_signals(self, NULL); !self->signal; take_signals(self, NULL)) {
        bool expects = expects_another_turn(self);
        if (job_has_ended(follower->job))
            return true;
        if (expects && job_is(follower->job, "running") && follower->starts > self->starts_used) {
            if (!make_attempt(self, error))
                return false;
            if (self->ending.outcome == OUTCOME_LOST)
                return error_set(error, ERROR_FAILED,
                                 "the supervisor of job %" PRId64 " is gone, so the job is ended",
                                 follower->id);
            if (job_has_ended(follower->job) || self->signal)
                continue;
        }
        expects = expects_another_turn(self);
        if (!follower_wait(follower, self->signals.fd, expects ? error : NULL))
            return !expects;
        if (!expects && follower->failures > 1)
            return true;
    }
    return true;
}

/* The user's shell would have said this, had it been the command's parent. */
static void tell_fatal_signal(int number)
{
    if (number && number != SIGINT && number != SIGPIPE)
        command_say("the command was ended by signal %d (%s)", number, g_strsignal(number));
}

static int conclude(Foreground *self)
{
    const Ending *ending = &self->ending;
    if (self->signal && expects_another_turn(self)) {
        /* If this fails, the service still sees that we are gone. */
        follower_withdraw(&self->follower);
        self->fatal_signal = self->signal;
        return EXIT_BY_SIGNAL + self->signal;
    }
    if (ending->outcome == OUTCOME_EXITED) {
        tell_fatal_signal(self->fatal_signal);
        return ending->exit_status;
    }
    if (ending->outcome == OUTCOME_TIME_LIMIT)
        return EXIT_TIME_LIMIT;
    bool cancelled = g_str_equal(client_text(self->follower.job, "reason"), "cancelled");
    return ending->outcome == OUTCOME_STOPPED && !cancelled ? EXIT_PREEMPTED : EXIT_FAILED;
}

int foreground_run(const json_t *request, char **command)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_submit(request, &error);
    Foreground self = {
        .command = command, .had_terminal = has_terminal(), .ending.outcome = OUTCOME_UNSTARTED};
    if (!job || !catch_signals(&self, &error))
        return command_fail(error);
    follower_init(&self.follower, job);
    int status = follow(&self, &error) ? conclude(&self) : command_fail(error);
    follower_clear(&self.follower);
    /* A shell leaves its loop or script on Ctrl-C only if the command died of the signal. */
    if (self.interrupted && self.fatal_signal == SIGINT && status == EXIT_BY_SIGNAL + SIGINT)
        signals_yield_to(SIGINT);
    return status;
}
