/* What `policy check` prints of a valid policy. `engine` has the nodes, or is NULL without them. */
#pragma once

#include "policy/catalog.h"

void policy_report_text(const Catalog *catalog, Engine *engine);
void policy_report_json(const Catalog *catalog, Engine *engine);
