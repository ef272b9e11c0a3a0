#include "cli/timer.h"

#include <sys/timerfd.h>

int timer_start(Millis timeout, GError **error)
{
    /* All zeros would mean never. */
    struct itimerspec when = {.it_value = {timeout / SECOND_MS, timeout % SECOND_MS * 1000000 + 1}};
    int timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
    if (timer < 0 || timerfd_settime(timer, 0, &when, NULL) != 0)
        error_set_errno(error, ERROR_FAILED, "cannot set a timer");
    return timer;
}
