/* Asks after a job that has been seen once, for as long as it takes the service to come back. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The service's answer to GET /jobs/ID and `rest`. NULL with no error once `interrupt` is readable.
 */
json_t *job_watch_get(const json_t *job, const char *rest, int interrupt, GError **error);

/* The same job as it is now; with `await`, once it has changed or after a while. */
json_t *job_watch_refresh(const json_t *job, bool await, int interrupt, GError **error);
