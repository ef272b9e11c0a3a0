/* The API's routes for the audit log. Each does a bounded piece of work, and says where to go on.
 */
#pragma once

#include "service/api.h"

json_t *audit_routes_list(void *context, Call *call, GError **error);
json_t *audit_routes_verify(void *context, Call *call, GError **error);
