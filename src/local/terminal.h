/* Puts the terminal back as a command found it. A shell does that after a command that a signal has
 * ended, but all that it sees of a job is a `gpuaas run` that exits. */
#pragma once

#include <sys/types.h>
#include <termios.h>

typedef struct {
    pid_t group; /* in the foreground; 0 if there is nothing to put back */
    struct termios modes;
} Terminal;

/* The group that has our controlling terminal, or -1 if we have none. */
pid_t terminal_foreground(void);
void terminal_hand_to(pid_t group);

/* Only if our output goes to the terminal: in a pipeline, its modes may be a pager's. */
Terminal terminal_save(void);

/* Does nothing if someone else has the terminal by now. SIGTTOU must be blocked. */
void terminal_restore(const Terminal *saved);
