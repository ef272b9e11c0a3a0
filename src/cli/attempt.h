/* One run of an attached job: a child that asks the service to adopt it as the job's supervisor,
 * and then runs the command in our terminal. */
#pragma once

#include <signal.h>

#include "base/error.h"
#include "service/ending.h"

typedef struct Attempt Attempt;

/* The command gets `mask` as its blocked signals. */
Attempt *attempt_start(JobId job, char *const *command, const sigset_t *mask, GError **error);
void attempt_destroy(Attempt *attempt);

void attempt_pass_signal(const Attempt *attempt, int signal);

/* Whether it is over, and if so how. It is unstarted if the service was down or it wasn't the
 * job's turn, and lost if the supervisor failed or was killed. */
bool attempt_is_over(Attempt *attempt, Ending *ending);
