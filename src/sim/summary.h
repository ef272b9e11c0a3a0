/* The figures of a run, for each team and in total, gathered from its events. */
#pragma once

#include "sim/simulation.h"

typedef struct {
    int64_t jobs;
    int64_t finished;
    int64_t rejected;
    int64_t unfinished;
    int64_t preemptions;
    /* Of the finished jobs: all their time in the queue, after preemptions too. */
    Millis mean_wait;
    Millis p99_wait;
    double guaranteed_gpu_hours;
    double borrowed_gpu_hours;
    double lost_gpu_hours; /* of those two: unsaved work, stopping and restarting */
} Figures;

/* The jobs that didn't finish for one reason. */
typedef struct {
    bool rejected; /* otherwise unfinished */
    const char *code;
    int64_t count;
    JobId example;
    char *message; /* the example's */
} Setback;

typedef struct Summary Summary;

/* The scenario must outlive the summary. */
Summary *summary_create(const Scenario *scenario);
void summary_destroy(Summary *summary);

void summary_add(Summary *summary, const SimEvent *event);

/* A team's own jobs, without its descendants'; or everyone's for NO_ID. */
Figures summary_figures(Summary *summary, TeamId team);

/* Of Setback, in the order of their first case. It belongs to the summary. */
const GArray *summary_setbacks(const Summary *summary);
