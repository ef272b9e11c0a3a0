/* The work of a period, inferred from how its jobs ran. docs/replay.md has the rules. */
#pragma once

#include "replay/assumptions.h"
#include "replay/recorded.h"
#include "sim/trace.h"

/* How a job fared within the period, in fact or in a replay. */
typedef struct {
    Millis first_start; /* or when it left the queue without one, or the period's end */
    Millis waited;      /* after preemptions too */
    double gpu_hours;
    int64_t preemptions;
} Course;

typedef struct {
    const RecordedJob *recorded;
    TraceJob job;     /* without what needs a catalog: name, team, user, models and topology */
    bool was_running; /* at the start */
    Course course;
} Wanted;

/* Of Wanted, in the order of the ledger. It points into `recorded`. */
GArray *demand_infer(const Recorded *recorded, Assumptions *assumptions);
