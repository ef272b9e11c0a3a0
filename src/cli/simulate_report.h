/* What `simulate` prints when the run is over. */
#pragma once

#include "sim/summary.h"

void simulate_report_text(const Scenario *scenario, Summary *summary);
void simulate_report_json(const Scenario *scenario, Summary *summary, Millis ended_at);
