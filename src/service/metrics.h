/* GET /metrics, as in docs/monitoring.md. Anyone may read it, so it holds only what everyone may
 * know of every team: its name and its totals. */
#pragma once

#include "service/api.h"

json_t *metrics_show(void *context, Call *call, GError **error);
