/* One run of an attached job: a child that asks the service to adopt it as the job's supervisor,
 * and then runs the command in our terminal. */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "base/error.h"
#include "service/ending.h"

typedef struct Attempt Attempt;

/* The command gets `mask` as its blocked signals. */
Attempt *attempt_start(JobId job, char *const *command, const sigset_t *mask, GError **error);
void attempt_destroy(Attempt *attempt);

/* Unless the command has had it too. */
void attempt_pass_signal(const Attempt *attempt, const struct signalfd_siginfo *got);

/* The signal that has suspended the command, once for each time; or 0. SIGCHLD announces it. */
int attempt_take_suspension(Attempt *attempt);

/* Whether it is over, and if so how. It is unstarted if the service was down or it wasn't the
 * job's turn, and lost if the supervisor failed or was killed. After a command that was cut
 * short, it puts the terminal back. */
bool attempt_is_over(Attempt *attempt, Ending *ending, int *fatal_signal);
