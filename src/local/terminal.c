#include "local/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

static int open_terminal(void)
{
    return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

pid_t terminal_foreground(void)
{
    int terminal = open_terminal();
    if (terminal < 0)
        return -1;
    pid_t group = tcgetpgrp(terminal);
    close(terminal);
    return group;
}

void terminal_hand_to(pid_t group)
{
    int terminal = open_terminal();
    if (terminal < 0)
        return;
    tcsetpgrp(terminal, group);
    close(terminal);
}

Terminal terminal_save(void)
{
    Terminal terminal = {0};
    if (tcgetpgrp(STDOUT_FILENO) == getpgrp() && tcgetattr(STDOUT_FILENO, &terminal.modes) == 0)
        terminal.group = getpgrp();
    return terminal;
}

static bool is_empty(pid_t group)
{
    return group > 0 && killpg(group, 0) != 0 && errno == ESRCH;
}

void terminal_restore(const Terminal *saved)
{
    if (!saved->group)
        return;
    /* An interactive shell takes the terminal for a group of its own. */
    if (is_empty(tcgetpgrp(STDOUT_FILENO)))
        tcsetpgrp(STDOUT_FILENO, saved->group);
    if (tcgetpgrp(STDOUT_FILENO) == saved->group)
        tcsetattr(STDOUT_FILENO, TCSANOW, &saved->modes);
}
