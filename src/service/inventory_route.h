/* GET /api/v1/inventory: every GPU with its health and its holders. */
#pragma once

#include "service/api.h"

json_t *inventory_route_list(void *context, Call *call, GError **error);
