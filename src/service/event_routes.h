/* Notices for clients: a page at a time, or as server-sent events. */
#pragma once

#include "service/api.h"

/* GET /api/v1/events */
bool event_routes_start_page(void *context, Call *call, GError **error);
json_t *event_routes_show_page(void *context, Call *call, GError **error);

/* GET /api/v1/events/stream */
bool event_routes_start_stream(void *context, Call *call, GError **error);
json_t *event_routes_continue_stream(void *context, Call *call, GError **error);
