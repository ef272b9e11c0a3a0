/* The routes that every backend has. Each table ends with an empty route. */
#pragma once

#include "service/api.h"

/* Probes, whose Call has no caller. */
extern const Route ROUTES_FOR_ANYONE[];
extern const Route ROUTES_FOR_USERS[];

/* An answer for any route whose Call has a job. */
json_t *routes_show_job(void *context, const Call *call, GError **error);
