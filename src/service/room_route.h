/* GET /api/v1/room: the largest job of each model that would start at once for one of the caller's
 * teams, found by trying jobs on a copy of the engine. */
#pragma once

#include "service/api.h"

json_t *room_route_show(void *context, Call *call, GError **error);
