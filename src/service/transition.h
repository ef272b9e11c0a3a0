/* Each step in a job's life: what becomes of its record, what the engine is told, and what the
 * job's owner reads. */
#pragma once

#include "service/ending.h"
#include "service/scheduler.h"

typedef struct {
    Roster *roster;
    Scheduler *scheduler;
} Jobs;

/* Why a job must stop, when the engine has nothing to do with it. */
typedef struct {
    const char *reason; /* a stable name */
    const char *why;
    Millis deadline;
} Stop;

/* Takes the record over. One that has replicas was found running there, since its `started_at`. */
void transition_submit(const Jobs *jobs, Record *record, const char *launch);
/* One for each replica of a command beyond its least. They stop and end with their core. */
void transition_submit_extras(const Jobs *jobs, const Record *core);
/* As revision_apply(). */
void transition_revise(const Jobs *jobs, Record *record, Record *seen, Millis now);
/* For a job that has GPUs. If it is stopping already, only the deadline changes. */
void transition_stop(const Jobs *jobs, Record *record, Stop stop, Millis now);
void transition_follow(const Jobs *jobs, const Decision *decision, Millis now);

/* `why` continues "job 7 is cancelled", as in "by ana". */
void transition_cancel(const Jobs *jobs, Record *record, const char *why, Millis now);

/* Nothing of the job is left on its GPUs. */
void transition_end_run(const Jobs *jobs, Record *record, Ending ending, Millis now);
