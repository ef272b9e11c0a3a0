/* What `simulate` prints when the run is over. */
#pragma once

#include "base/json.h"
#include "sim/accuracy.h"
#include "sim/summary.h"

void simulate_report_text(const Scenario *scenario, Summary *summary, const Accuracy *accuracy);
/* Its last lines: the jobs that were rejected or didn't finish, by reason. */
void simulate_report_setbacks(const Scenario *scenario, const Summary *summary, int indent);

json_t *simulate_report_json(const Scenario *scenario, Summary *summary, const Accuracy *accuracy,
                             Millis ended_at);
