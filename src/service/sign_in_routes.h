/* The routes under /api/v1/session. Each is an answer, so that its work counts against its caller.
 */
#pragma once

#include "service/api.h"

json_t *sign_in_routes_show(void *context, Call *call, GError **error);
json_t *sign_in_routes_make_link(void *context, Call *call, GError **error);
json_t *sign_in_routes_begin(void *context, Call *call, GError **error);
json_t *sign_in_routes_end(void *context, Call *call, GError **error);
