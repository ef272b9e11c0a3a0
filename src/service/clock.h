/* The service's time: the wall clock, since what it stores must outlast a reboot. */
#pragma once

#include <event2/event.h>
#include <glib.h>

#include "base/units.h"

static inline Millis clock_now(void)
{
    return g_get_real_time() / 1000;
}

/* Sets or moves a timer. NEVER stops it. */
static inline void clock_set_timer(struct event *timer, Millis at)
{
    Millis delay = MAX(at - clock_now(), 0);
    if (at >= NEVER)
        event_del(timer);
    else
        event_add(timer, &(struct timeval){delay / SECOND_MS, delay % SECOND_MS * 1000});
}
