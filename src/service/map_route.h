/* Every GPU and what holds it, in few bytes: a page asks for this every few seconds. */
#pragma once

#include "service/api.h"

json_t *map_route_show(void *context, Call *call, GError **error);
