#include "cli/signals.h"

#include <sys/signalfd.h>

bool signals_catch(Signals *signals, sigset_t wanted, GError **error)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigdelset(&wanted, number);
    }
    signals->fd = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    /* Neither a closed stderr nor one that stops background writers is a reason to end the job. */
    sigaddset(&wanted, SIGPIPE);
    sigaddset(&wanted, SIGTTOU);
    sigprocmask(SIG_BLOCK, &wanted, &signals->original_mask);
    return signals->fd >= 0 || error_set_errno(error, ERROR_FAILED, "cannot catch signals");
}

void signals_yield_to(int number)
{
    sigset_t only;
    sigset_t before;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
