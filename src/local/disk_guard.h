/* Keeps a full disk from doing harm. While the state folder's disk is full, no job is accepted,
 * started or preempted, so that the ledger's reserve lasts for recording the ends of those that
 * run. All goes on by itself once there is room. */
#pragma once

#include "service/service.h"
#include "service/state_dir.h"

typedef struct DiskGuard DiskGuard;

DiskGuard *disk_guard_create(struct event_base *loop, Service *service, const StateDir *state);
void disk_guard_destroy(DiskGuard *guard);

/* Whether there is room for new work, just now. It refills the reserve if it can. */
bool disk_check_room(const StateDir *state, GError **error);
