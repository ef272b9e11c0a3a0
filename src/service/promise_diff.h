/* What each team is promised under two policies, on the same hardware. api/openapi.yaml has the
 * form. */
#pragma once

#include "base/json.h"
#include "policy/catalog.h"

typedef struct {
    const Catalog *catalog;
    Engine *engine;
} Promises;

/* `teams`, and the `warnings` of the later policy. */
json_t *promise_diff(Promises before, Promises after);
