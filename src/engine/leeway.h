/* How much longer a running job could go on without upsetting what counts on its time limit. */
#pragma once

#include "engine/engine.h"

typedef struct {
    Millis until;   /* or NEVER */
    JobId held_for; /* the job for which its GPUs are held from then; NO_ID if they are drained */
} Leeway;

/* Owners go before holds, and claims of other kinds preempt, so neither of those counts. */
Leeway engine_leeway(const Engine *engine, JobId id);
