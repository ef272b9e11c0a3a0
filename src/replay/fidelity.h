/* How close a replay of what really ran comes to what happened. docs/replay.md has the method. */
#pragma once

#include "replay/demand.h"
#include "sim/simulation.h"

/* One hundredth of the period, from a second to five minutes. */
Millis fidelity_default_tolerance(Period period);

/* Runs the scenario, whose jobs are `wanted`, to the end of the period. */
json_t *fidelity_measure(const Scenario *scenario, const GArray *wanted, Period period,
                         Millis tolerance, const Assumptions *assumptions);
