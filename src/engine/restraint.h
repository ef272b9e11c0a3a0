/* Teams whose budget is spent. Counting the hours takes a calendar, and is up to the caller. */
#pragma once

#include "engine/state.h"

/* What keeps the job from starting in this tier, or REASON_NONE. */
Reason restraint_on(const Engine *engine, const Job *job, Tier tier);

/* When one next lapses, or NEVER. */
Millis restraint_next_change(const Engine *engine);
