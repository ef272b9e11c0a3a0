/* Processes by an identity that no other will ever have, so that a reused pid is never signalled
 * or waited for. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t pid; /* 0: no process */
    uint64_t start_ticks;
    uint32_t boot; /* the first digits of the kernel's boot id */
} ProcessId;

typedef struct {
    ProcessId id;
    pid_t parent;
    pid_t group;
    bool alive; /* not a zombie */
    bool suspended;
} ProcessFacts;

/* These fail with errno set; ESRCH means that it is gone. */
bool process_look_up(pid_t pid, ProcessFacts *facts);
bool process_real_uid(pid_t pid, uid_t *uid);
/* A descriptor that becomes readable when the process has exited, or -1. */
int process_open(ProcessId process);
/* `value` arrives as with sigqueue(). */
bool process_signal(ProcessId process, int signal, int value);

/* From the environment that it began with; or NULL. May block. The caller frees it. */
char *process_read_variable(pid_t pid, const char *name);

bool process_is_of_earlier_boot(ProcessId process);
bool process_same(ProcessId a, ProcessId b);
/* False too if that can't be told just now. */
bool process_is_gone(ProcessId process);

typedef struct {
    char text[48];
} ProcessText;

ProcessText process_to_text(ProcessId process);
/* No process if the text is NULL or isn't one. */
ProcessId process_from_text(const char *text);
