/* Who lends to whom in a run, and what stays idle, by the rule of policy/stakes.h. */
#pragma once

#include "whatif/study.h"

typedef struct Loans Loans;

Loans *loans_create(Outcome *outcome, const Study *study);
/* Counts the rest of the period into the outcome, and frees it. */
void loans_finish(Loans *loans);

/* Both are called in the order of time. Ownership as it is first read holds from the start. */
void loans_read_ownership(Loans *loans, Engine *engine, Millis now);
void loans_change_use(Loans *loans, TeamId team, PoolId pool, int64_t gpu_milli, Millis now);
