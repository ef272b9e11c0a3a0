/* Holds jobs to what they were given, as far as this machine allows. */
#pragma once

#include "local/confinement.h"
#include "service/advisory.h"

typedef struct Enforcer Enforcer;

/* Each may be NULL. */
typedef struct {
    const char *cgroup_root; /* as for cgroup_home_open() */
    const char *device_dir;
    const char *fence; /* a cgroup whose processes are denied every GPU while we serve */
} EnforcerOptions;

/* Whether the folders that they name are there. */
bool enforcer_check_options(const EnforcerOptions *options, GError **error);

/* `owner` is as for cgroup_home_open(). `gpus` is of Gpu, or NULL if they are fake. It fails only
 * if the fence can't be put up. */
Enforcer *enforcer_create(const EnforcerOptions *options, const char *owner, const GArray *gpus,
                          GError **error);
/* Jobs keep their cgroups. */
void enforcer_destroy(Enforcer *enforcer);

/* For the jobs that start from now on. */
void enforcer_set_gpus(Enforcer *enforcer, const GArray *gpus);

const CgroupHome *enforcer_home(const Enforcer *enforcer);
Advisory enforcer_advisory(const Enforcer *enforcer);
/* Whether the process is inside the fence. */
bool enforcer_fences(const Enforcer *enforcer, pid_t pid);
/* Whether a job can open only its own GPUs. */
bool enforcer_denies_devices(const Enforcer *enforcer);

/* Adds the replica's cgroup and its supervisor, which has not yet begun the command. */
bool enforcer_plan(const Enforcer *enforcer, const Record *record, int32_t replica,
                   ProcessId supervisor, Confinement *plan, GError **error);
