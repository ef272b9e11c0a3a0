/* Why an event of a run happened, for the event log and the summary alike. */
#pragma once

#include "sim/simulation.h"

/* A stable code such as "team-limit", or NULL if the event needs no explaining. */
const char *explain_code(const Scenario *scenario, const SimEvent *event);

/* A clause, for an event that has a code. The caller frees it. */
char *explain_message(const Scenario *scenario, const SimEvent *event);
