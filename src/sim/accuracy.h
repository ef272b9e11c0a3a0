/* How good the start estimates are in a run. Each job that has to wait gets one as it is submitted,
 * from what the service would know then, and that is compared with its first start. */
#pragma once

#include "sim/simulation.h"

typedef enum {
    GUESS_FORECAST,    /* where that is unknown, GUESS_TEAM_MEAN stands in */
    GUESS_TEAM_MEAN,   /* the mean wait of the team's latest jobs to start */
    GUESS_WAITER_MEAN, /* the same, of those that had to wait */
    GUESS_NO_WAIT,
    GUESS_COUNT
} Guess;

typedef struct {
    Millis mean_error;
    Millis median_error;
    int64_t close; /* jobs for which it was within a factor of 2, or a minute */
} Score;

typedef struct {
    int64_t jobs; /* that had to wait, and started */
    int64_t unknown;
    int64_t bounds; /* given to any job, whether or not it started */
    int64_t missed_bounds;
    Score of_known[GUESS_COUNT];
    Score of_all[GUESS_COUNT];
} Scores;

typedef struct Accuracy Accuracy;

/* Only one row of the trace in `every` is looked at. The scenario must outlive it. */
Accuracy *accuracy_create(const Scenario *scenario, int64_t every);
void accuracy_destroy(Accuracy *accuracy);

void accuracy_add(Accuracy *accuracy, const SimEvent *event);
Scores accuracy_scores(const Accuracy *accuracy);
