/* What can be done to a live command short of ending it. The caller has checked that it may be.
 * `user` is who asked. */
#pragma once

#include "service/service.h"

/* These are for a job that waits. */
void batch_hold(Service *service, JobId id, const char *user);
/* For one that may have run since the backup that has been restored. */
void batch_hold_after_restore(Service *service, JobId id);
void batch_release(Service *service, JobId id, const char *user);
void batch_set_priority(Service *service, JobId id, int32_t priority, const char *user);
/* The jobs that it follows have ended as it needs. */
void batch_unblock(Service *service, JobId id);

/* A job that has GPUs saved its work at that moment. */
void batch_checkpoint(Service *service, JobId id, Millis at, const char *user);
