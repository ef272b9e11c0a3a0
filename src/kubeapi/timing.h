/* Time for deadlines and retries, which a change of the wall clock must not move. */
#pragma once

#include <event2/event.h>
#include <glib.h>

#include "base/units.h"

static inline Millis timing_now(void)
{
    return g_get_monotonic_time() / 1000;
}

static inline void timing_set_timer(struct event *timer, Millis delay_ms)
{
    Millis delay = MAX(delay_ms, 0);
    event_add(timer, &(struct timeval){delay / SECOND_MS, delay % SECOND_MS * 1000});
}

/* The wait after so many earlier failures in a row: it doubles from 0.1 s to 6.4 s, and is no less
 * than the server asked for. Up to half as much again keeps clients from returning together. */
static inline Millis timing_back_off(int failures, Millis asked_ms)
{
    Millis wait = MAX((Millis)100 << MIN(failures, 6), asked_ms);
    return wait + g_random_int_range(0, (gint32)(wait / 2));
}
