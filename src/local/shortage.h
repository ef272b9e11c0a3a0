/* Keeps a full disk, or a lack of descriptors, from doing harm. While either lasts, no job is
 * accepted, started or preempted, so that what is left suffices for recording the ends of those
 * that run. All goes on by itself once there is room. */
#pragma once

#include "service/service.h"
#include "service/state_dir.h"

typedef struct ShortageGuard ShortageGuard;

ShortageGuard *shortage_guard_create(struct event_base *loop, Service *service,
                                     const StateDir *state);
void shortage_guard_destroy(ShortageGuard *guard);

/* Whether there is room for new work, just now. It refills the reserve if it can. */
bool shortage_check(const StateDir *state, GError **error);
