/* A reservation is a job with no command and no supervisor. Its processes are whatever its user
 * runs on its GPUs. */
#pragma once

#include <sys/types.h>

#include "service/service.h"

/* For one that has GPUs. */
bool reservation_has_gpu(const Record *record, const char *uuid);

/* The reservation that this user's processes on this GPU are part of, or NULL. One that runs comes
 * before one that is stopping. */
const Record *reservation_holding(const Service *service, const char *gpu_uuid, uid_t uid);

/* For a live one. `user` is who asks. */
void reservation_release(Service *service, const Record *record, const char *user);
/* For one that is running. */
void reservation_expire(Service *service, const Record *record);

/* For one that is stopping, and has no process left. */
void reservation_end(Service *service, const Record *record);
