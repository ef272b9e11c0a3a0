/* Each step in a job's life: what becomes of its record, what the engine is told, and what the
 * job's owner reads. */
#pragma once

#include "service/ending.h"
#include "service/scheduler.h"

typedef struct {
    Roster *roster;
    Scheduler *scheduler;
} Jobs;

/* Takes over a record that scheduler_check() has accepted. */
void transition_submit(const Jobs *jobs, Record *record, const char *launch);
void transition_follow(const Jobs *jobs, const Decision *decision, Millis now);

/* `why` continues "job 7 is cancelled", as in "by ana". */
void transition_cancel(const Jobs *jobs, Record *record, const char *why, Millis now);

/* Nothing of the job is left on its GPUs. */
void transition_end_run(const Jobs *jobs, Record *record, Ending ending, Millis now);
