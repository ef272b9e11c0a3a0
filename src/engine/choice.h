/* Chooses among the pools that a job accepts. A list that the job gave is followed in its order.
 * A job with no preference gets the one where it costs others the least. */
#pragma once

#include "engine/plan.h"

/* Whether the job is worth trying in this pool and tier at all. */
bool choice_is_open(const Engine *engine, const Job *job, const Pool *pool, Tier tier);

/* Makes a plan and carries it out. If there is none, `refusals` (unless NULL) gets the reason for
 * each of the job's pools that is open. */
bool choice_try(Engine *engine, Job *job, Tier tier, Means means, Reason *refusals);

/* Whether the job could borrow free room. If not, `refusals` says what is in its way in each pool
 * that is open. Changes nothing. */
bool choice_could_borrow(Engine *engine, Job *job, Reason *refusals);
