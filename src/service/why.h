/* The routes that explain a job: docs/why.md. */
#pragma once

#include "service/api.h"

/* The answer for the job in the path. */
json_t *why_show(void *context, Call *call, GError **error);

/* The answer for a record that isn't submitted, and won't be. It is an error if the job could never
 * run. Like a route's answer, it may give neither a result nor an error. */
json_t *why_show_dry_run(const Call *call, Record *record, GError **error);
