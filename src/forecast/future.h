/* Ways that things may go: copies of the engine, run forward with no further arrivals. */
#pragma once

#include "engine/outlook.h"
#include "forecast/durations.h"
#include "forecast/estimate.h"

/* Odd, so that one of them is the median. */
enum {
    FUTURE_COUNT = 15
};

typedef struct {
    JobOutline outline;
    JobKind kind;
    bool returns;  /* to the queue, once it has stopped */
    bool is_asked; /* its start is wanted */
    bool has_budget;
    bool depends_on_peers;     /* as ACCESS_DEPENDS */
    Millis runs[FUTURE_COUNT]; /* how long it runs in each future; NEVER if nobody knows */
    int start_count;           /* the futures in which it has started so far */
    Estimate estimate;
} Subject;

/* NULL if there is none. The array is of Subject, by id. */
Subject *subject_find(const GArray *subjects, JobId id);

/* Sets `expected_at` of the subjects that are asked about, to when they have started in most
 * futures. Returns why it has left any as it was. */
Doubt futures_play(Engine *present, Millis now, GArray *subjects, const int *abandoned);
