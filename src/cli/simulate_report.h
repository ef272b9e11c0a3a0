/* What `simulate` prints when the run is over. */
#pragma once

#include "sim/accuracy.h"
#include "sim/summary.h"

void simulate_report_text(const Scenario *scenario, Summary *summary, const Accuracy *accuracy);
void simulate_report_json(const Scenario *scenario, Summary *summary, const Accuracy *accuracy,
                          Millis ended_at);
