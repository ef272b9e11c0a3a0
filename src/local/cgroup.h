/* The cgroup of one replica's run. Its supervisor is put in it before the command begins, so all
 * that the job starts is in it too. In a home with no folders, all of this does nothing. */
#pragma once

#include "engine/types.h"
#include "local/cgroup_home.h"
#include "local/process.h"

/* It never changes, so any thread may use it. */
typedef struct Cgroup Cgroup;

typedef struct {
    int64_t cpu_milli;  /* 0: no limit */
    int64_t memory_mib; /* 0: no limit */
    GArray *denied;     /* of dev_t; or NULL */
} CgroupLimits;

char *cgroup_name(JobId job, ProcessId supervisor);
/* A process's cgroup as /proc writes it, cut after the part `name`; or NULL if it has no such. */
char *cgroup_path_of(pid_t pid, const char *name);

/* Stands for it, whether or not it exists. */
Cgroup *cgroup_find(const CgroupHome *home, JobId job, ProcessId supervisor);
Cgroup *cgroup_ref(Cgroup *cgroup);
void cgroup_unref(Cgroup *cgroup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cgroup, cgroup_unref)

/* Applies those of the limits that the home can enforce. */
bool cgroup_create(const Cgroup *cgroup, CgroupLimits limits, GError **error);
bool cgroup_enter(const Cgroup *cgroup, ProcessId process, GError **error);

/* Kills all in it and beneath it but the supervisor. Returns whether there was any. May block. */
bool cgroup_kill(const Cgroup *cgroup);
/* Whether the kernel has killed a process in it for want of memory. */
bool cgroup_ran_out_of_memory(const Cgroup *cgroup);
/* Returns false while a process is in it. */
bool cgroup_remove(const Cgroup *cgroup);
