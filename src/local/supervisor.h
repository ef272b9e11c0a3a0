/* Runs one command and stays until every process that it started is gone. It needs no service:
 * it keeps the time limit and the deadline itself, and leaves the result in the ending file.
 *
 * Notice comes as a signal with the time that is left. A supervisor must therefore have every
 * signal blocked from before the service knows of it. */
#pragma once

#include <signal.h>
#include <stdatomic.h>

#include "local/launch.h"
#include "local/terms.h"
#include "service/ending.h"

/* What an attached command's parent would know, for ours to act on. */
typedef struct {
    atomic_int pid;          /* 0 unless it runs */
    atomic_int suspended_by; /* a signal; our parent is then sent SIGCHLD, and SIGCONT afterwards */
    int ended_by;            /* a signal, or 0 */
} CommandNews;

/* Both turn the calling process into the supervisor. They fail only before the command begins. */

/* The command's output goes to our stderr. */
bool supervisor_run_detached(const Terms *terms, const Launch *launch, GError **error);

/* The command keeps our terminal, process group, descriptors and surroundings, and gets `mask` as
 * its blocked signals. We pass on to it those of supervisor_passed_signals(). */
bool supervisor_run_attached(const Terms *terms, char *const *command, const sigset_t *mask,
                             CommandNews *news, Ending *ending, GError **error);
sigset_t supervisor_passed_signals(void);

/* Notice can be repeated; the earliest deadline holds. Fails as process_signal() does. */
bool supervisor_give_notice(ProcessId supervisor, Millis time_left);

/* Puts its time limit off until then, unless it has come. */
bool supervisor_extend(ProcessId supervisor, Millis time_left);
