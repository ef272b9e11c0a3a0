/* GET /api/v1/usage. The report is made a slice in each turn, so a long one holds up no decision.
 */
#pragma once

#include "service/api.h"

bool usage_route_begin(void *context, Call *call, GError **error);
json_t *usage_route_continue(void *context, Call *call, GError **error);
