/* How much of a server's service one user may take up. Each has a variable in the service's
 * environment, which supervisors inherit; docs/operations.md lists them. */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef struct {
    int64_t jobs;
    int64_t light_jobs; /* whose number the GPUs don't bound */
    int64_t changes_a_day;
    int64_t launch_bytes;
    int64_t log_bytes_of_job;
    int64_t log_bytes;
    Millis log_retention;
} UserLimits;

bool user_limits_read(UserLimits *limits, GError **error);
