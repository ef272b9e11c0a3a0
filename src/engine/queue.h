/* The waiting jobs, in lines of those that ask for the same. Only a line's head is ever tried, so
 * a pass costs the number of different requests rather than the number of jobs. */
#pragma once

#include "engine/state.h"

void queue_add(Engine *engine, Job *job);
void queue_remove(Job *job);

/* Has the job's reason looked at when the pass ends, and told if it is new. */
void queue_review_reason(Engine *engine, const Job *job);
