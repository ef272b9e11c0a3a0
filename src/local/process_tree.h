/* Signals everything that a job has started. Its supervisor is a subreaper, so whatever the job
 * does with sessions and double forks, its processes remain the supervisor's descendants. */
#pragma once

#include "local/process.h"

/* Signals the descendants, parents first. Returns whether any might be alive. */
bool process_tree_signal(ProcessId root, int signal);

/* The same, but those in `group` get it in one step, so that none is missed for being forked
 * meanwhile. The group must hold only descendants, and its leader be unreaped; or pass 0. */
void process_tree_signal_with_group(ProcessId root, pid_t group, int signal);

/* Brings a list of ProcessFacts up to date: the dead leave it, and the descendants of the rest join
 * it. For processes with no subreaper, whose children are orphaned when they die. */
void process_tree_gather(GArray *family);

/* Kills the descendants, and also the user's processes that have the root's mark (terms.h), with
 * their descendants: these are what is left if the root is gone. May block. */
bool process_tree_kill_marked(ProcessId root, uid_t uid);
