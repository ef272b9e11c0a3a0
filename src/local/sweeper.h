/* Empties a run's GPUs when its supervisor doesn't: it was killed, or stopped by its user, or may
 * not signal what the job has started through sudo. */
#pragma once

#include "base/units.h"
#include "local/cgroup.h"
#include "service/workers.h"

typedef struct Sweeper Sweeper;

/* Calls `empty` once neither the supervisor nor any process of its run is left. */
Sweeper *sweeper_create(struct event_base *loop, Workers *workers, ProcessId supervisor, uid_t uid,
                        Cgroup *cgroup, void (*empty)(void *), void *context);
void sweeper_destroy(Sweeper *sweeper);

/* Starts killing at this time, unless an earlier one is set. */
void sweeper_start_by(Sweeper *sweeper, Millis time);
/* Forgets that time, unless it has begun. */
void sweeper_stand_down(Sweeper *sweeper);
