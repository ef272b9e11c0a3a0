/* Calls the service's API. Each call finds the socket anew, and leaves no descriptor open. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "engine/types.h"

/* `path` follows /api/v1. The service's refusals come back as our own errors. */
json_t *client_get(const char *path, GError **error);
json_t *client_post(const char *path, const json_t *body, GError **error);

/* Like client_get(), but gives NULL with no error as soon as `interrupt` is readable. */
json_t *client_get_unless(const char *path, int interrupt, GError **error);

/* Whether the service is down or going down, so that trying later may help. */
bool client_is_unreachable(const GError *error);

/* "/jobs/ID" and what follows; the caller frees it. */
char *client_job_path(JobId job, const char *rest);

/* Members of an answer. Text that is null or absent is "", and such a number 0. */
const char *client_text(const json_t *object, const char *key);
int64_t client_integer(const json_t *object, const char *key);
double client_number(const json_t *object, const char *key);
bool client_flag(const json_t *object, const char *key);
