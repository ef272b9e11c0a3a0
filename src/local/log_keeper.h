/* Deletes the logs of ended jobs: those past their retention, and a user's oldest while that user
 * has too many bytes of them. If that isn't enough, it trims those of the user's live jobs. */
#pragma once

#include "local/user_limits.h"
#include "service/service.h"
#include "service/state_dir.h"
#include "service/workers.h"

typedef struct LogKeeper LogKeeper;

LogKeeper *log_keeper_create(struct event_base *loop, Service *service, Workers *workers,
                             const StateDir *state, UserLimits limits);
/* After the workers. */
void log_keeper_destroy(LogKeeper *keeper);
