/* The cgroup beneath which one service keeps those of its jobs, and what this machine lets it
 * enforce there. It has a folder in each hierarchy that we use. */
#pragma once

#include "base/error.h"

typedef enum {
    HIERARCHY_UNIFIED, /* v2; the rest are v1 */
    HIERARCHY_DEVICES,
    HIERARCHY_CPU,
    HIERARCHY_MEMORY,
    HIERARCHY_PIDS,
    HIERARCHY_SYSTEMD, /* only to take jobs out of the service's unit */
    HIERARCHY_COUNT
} Hierarchy;

typedef enum {
    CONTROL_PROCESSES, /* finding and killing all of a job; without it there is no other */
    CONTROL_DEVICES,
    CONTROL_CPU,
    CONTROL_MEMORY,
    CONTROL_COUNT
} Control;

typedef struct {
    char *folders[HIERARCHY_COUNT]; /* NULL for one that isn't used */
    char *obstacles[CONTROL_COUNT]; /* why it can't be enforced, or NULL if it can */
} CgroupHome;

/* Creates it, and tries each control. `root` is a v2 cgroup, or a folder laid out as /sys/fs/cgroup
 * is under v1; NULL for the machine's. `owner` is any text that no other user of it has at the same
 * time, such as the path of a state folder. It never fails: see the obstacles. */
CgroupHome *cgroup_home_open(const char *root, const char *owner);
/* Removes it, unless jobs are still in it. */
void cgroup_home_close(CgroupHome *home);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CgroupHome, cgroup_home_close)

/* Removes the empty cgroups in it, such as one whose job a crash kept out of the ledger. */
void cgroup_home_tidy(const CgroupHome *home);
