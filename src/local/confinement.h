/* Makes the cgroups of a run and puts its supervisors in them. The kernel can take tens of
 * milliseconds to move a process, so this can be done off the loop. */
#pragma once

#include "local/cgroup.h"
#include "service/workers.h"

typedef struct Confinement Confinement;

Confinement *confinement_create(void);
/* Work that has been started goes on, but nobody is told of it. */
void confinement_destroy(Confinement *confinement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confinement, confinement_destroy)

/* Takes over the cgroup and `limits.denied`. */
void confinement_add(Confinement *confinement, Cgroup *cgroup, CgroupLimits limits,
                     ProcessId supervisor);

/* If either fails, no command of the run may begin. `done` may destroy the confinement. */
bool confinement_apply(const Confinement *confinement, GError **error);
void confinement_start(Confinement *confinement, Workers *workers,
                       void (*done)(void *context, const GError *error), void *context);
