/* Priority inside a team: a job that finds no other way displaces the team's jobs of lower
 * priority, reaching no higher than it must. */
#pragma once

#include "engine/plan.h"

/* For a guaranteed plan it takes their guarantee, and preempts only those in its way; a running
 * job is promoted where it stands. For a borrowed plan it preempts them. Carries the plan out if
 * one is found. If there is nobody to displace, `refusal` is left alone. */
bool priority_try(Engine *engine, Job *job, Pool *pool, Tier tier, Reason *refusal);
