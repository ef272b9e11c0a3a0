/* Processes in containers, which an engine starts outside the job that has asked for them.
 * `gpuaas container` puts the run's mark (terms.h) in their environment. Anyone can copy a mark, so
 * it counts only where root has started the process. All of these may block. */
#pragma once

#include "local/process.h"

/* The process's user or, in a rootless container, the user who has made that. */
bool container_find_owner(pid_t pid, uid_t *uid);

/* The supervisor whose mark it carries, or no process. */
ProcessId container_find_run(pid_t pid);

/* Kills what is left in containers of a run that is over. */
void container_kill_run(ProcessId supervisor);
