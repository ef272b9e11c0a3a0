/* What `policy check` prints of a valid policy. `engine` has the nodes, or is NULL without them. */
#pragma once

#include "base/json.h"
#include "policy/catalog.h"

void policy_report_text(const Catalog *catalog, Engine *engine);
void policy_report_json(const Catalog *catalog, Engine *engine);

/* The `teams` and `sections` of policy/prose.h. */
void policy_report_prose(const json_t *prose);
