/* Sweeps: many commands with the same terms, which are accepted and cancelled as one. A sweep has
 * the id of its first job, and in a path the id of any of its jobs will do. */
#pragma once

#include "service/api.h"

enum {
    MOST_SWEEP_COMMANDS = 1000
};

bool sweep_routes_submit(void *context, Call *call, GError **error);
bool sweep_routes_cancel(void *context, Call *call, GError **error);
json_t *sweep_routes_show(void *context, Call *call, GError **error);
