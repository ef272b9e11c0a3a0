/* Once a borrower is placed, the GPUs that other teams don't lend must still be idle. */
#pragma once

#include "engine/victims.h"

/* Before the job is placed. May err towards true; otherwise sets the plan's refusal. */
bool unlent_could_stay_idle(Plan *plan, Pricing pricing);

/* These two once it is placed. */
bool unlent_is_taken(const Plan *plan);

/* Lifts more victims if `pricing` allows. On failure, sets the plan's refusal. */
bool unlent_leave_idle(Plan *plan, Pricing pricing);
