#include "local/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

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
