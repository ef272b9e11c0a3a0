/* How far a simulated job has got. Work is counted in milliseconds of one replica, so an elastic
 * job goes faster in proportion to its replicas. Checkpoints and time limits go by the clock. */
#pragma once

#include "sim/trace.h"

typedef struct {
    int64_t work;
    Millis time; /* that the work took */
} Mark;

typedef struct {
    Mark done;
    Mark saved;
    int64_t spent; /* since its start, in the units of work, less the work that it has saved */
    int32_t replicas;
    Millis counted_at;
    Millis resumes_at; /* NEVER once it has notice */
} Work;

/* Goes on from what is saved, after `delay`. */
void work_start(Work *work, int32_t replicas, Millis now, Millis delay);
void work_resize(Work *work, int32_t replicas, Millis now);
void work_save(Work *work, Millis now);
/* It keeps its replicas, and does no more. */
void work_halt(Work *work, Millis now);

/* When it next saves, or else ends; as of the last of the calls above. */
Millis work_next(const Work *work, const TraceJob *job, bool *ends);

bool work_is_complete(const Work *work, const TraceJob *job);

/* The milliseconds of one replica since its start that did no work that is saved. */
int64_t work_lost(Work *work, Millis now);
