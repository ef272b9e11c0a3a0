/* The routes that every backend has. Each table ends with an empty route. */
#pragma once

#include "service/api.h"

#define ROUTES_LIVENESS_PATH "/healthz"

/* Probes, whose Call has no caller. */
extern const Route ROUTES_FOR_ANYONE[];
extern const Route ROUTES_FOR_USERS[];

json_t *routes_show_health(void *context, Call *call, GError **error);
/* An answer for any route whose Call has a job. */
json_t *routes_show_job(void *context, Call *call, GError **error);

/* The job of the call, if its caller may know of it. The caller frees it. */
Record *routes_find_job(const Call *call, GError **error);
