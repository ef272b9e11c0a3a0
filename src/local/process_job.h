/* Which job a process belongs to. */
#pragma once

#include "local/process.h"
#include "service/service.h"

/* The live job in whose cgroup it is, or else from whose supervisor it descends; or NO_ID. An extra
 * replica has an id of its own. */
JobId process_job_find(const Service *service, pid_t pid);
