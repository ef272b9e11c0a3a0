/* What the API says of itself. */
#pragma once

#include "service/api.h"

/* An answer: api/openapi.yaml, as it was built in. */
json_t *description_show(void *context, Call *call, GError **error);

/* The common routes and these, each with its method and path. */
json_t *description_list_routes(const Route *of_backend);
