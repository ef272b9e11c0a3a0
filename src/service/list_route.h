/* GET /api/v1/jobs: a page of the jobs that the caller may see, oldest first. */
#pragma once

#include "service/api.h"

bool list_route_begin(void *context, Call *call, GError **error);
json_t *list_route_continue(void *context, Call *call, GError **error);
