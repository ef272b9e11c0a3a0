/* A policy in plain words, for `policy check` and for a service's own. It says nothing of webhooks.
 * The result is the `teams` and `sections` of the API's PolicyInForce. */
#pragma once

#include "base/json.h"
#include "policy/catalog.h"

/* `engine` has the nodes, or is NULL without them. */
json_t *prose_teams(const Catalog *catalog, Engine *engine);
json_t *prose_sections(const Catalog *catalog, Engine *engine);

/* ---- For the files that make them ---- */

void prose_add(json_t *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One sentence, which the caller frees. */
char *prose_idle(const IdleRules *rules);
