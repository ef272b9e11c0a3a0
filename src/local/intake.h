/* Decides whether the service has room for more of a user's work: on its disk, and within that
 * user's limits. The admin has no limits. */
#pragma once

#include "local/user_limits.h"
#include "service/access.h"
#include "service/state_dir.h"

typedef struct Intake Intake;

Intake *intake_create(Service *service, const StateDir *state, UserLimits limits);
void intake_destroy(Intake *intake);

/* For `count` jobs like `record`, each with a stored command and environment of `launch_bytes`. */
bool intake_check_jobs(const Intake *intake, const Caller *caller, const Record *record,
                       int64_t count, int64_t launch_bytes, GError **error);
/* Counts a job that was just submitted, without waiting for the turn to end. */
void intake_count_job(Intake *intake, const Record *record);

/* For a request that may add to the ledger's history, even by being refused. */
bool intake_take_change(Intake *intake, const Caller *caller, GError **error);
