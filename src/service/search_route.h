/* GET /api/v1/jobs/search: a page of the jobs that match, newest first. */
#pragma once

#include "service/api.h"

bool search_route_begin(void *context, Call *call, GError **error);
json_t *search_route_continue(void *context, Call *call, GError **error);
