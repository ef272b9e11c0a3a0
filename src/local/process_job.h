/* Which job a process belongs to. */
#pragma once

#include "local/process.h"
#include "service/service.h"

/* The live job in whose cgroup it is, or else from whose supervisor it descends; or NO_ID. An extra
 * replica has an id of its own. */
JobId process_job_find(const Service *service, pid_t pid);

/* The cgroup of a replica as /proc/PID/cgroup writes it, such as /gpuaas-1f0c77a2b9d3/job-7-4242;
 * or NULL if it has none. Cgroups made beneath it are emptied and removed with it. */
char *process_job_cgroup(const Record *record, int32_t replica);
