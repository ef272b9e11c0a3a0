/* Submits a job, waits for its GPUs, and runs its command in this terminal.
 *
 * This process only talks: to the service, and to the user. Its child, the supervisor, holds the
 * job to its deadline, and the service signals that directly. So nothing depends on this process
 * staying awake or alive; the service cancels the job when it is gone. */
#pragma once

#include "base/json.h"

#define FOREGROUND_EXIT_HELP \
    "The exit status is the command's (128 + N after signal N), or 75 if it was preempted, " \
    "124 if it reached its time limit, 1 if it was cancelled."

/* Returns that status. */
int foreground_run(const json_t *request, char **command);
