/* The same jobs under several policies or on several clusters, beside every team alone on what it
 * owns. docs/what-if.md defines the figures. */
#pragma once

#include "sim/simulation.h"

enum {
    MOST_SCENARIOS = 12,
    TIMELINE_SLICES = 120,
    WAIT_BAND_COUNT = 6,
};

/* A job must end this much later, or sooner, than alone for it to count. */
#define STUDY_MARGIN (5 * MINUTE_MS)

typedef struct {
    Millis from;
    Millis until;
} Stretch;

typedef enum {
    FATE_UNFINISHED,
    FATE_FINISHED,
    FATE_FAILED,     /* rejected, given up, or stopped for good */
    FATE_IMPOSSIBLE, /* alone: its team's machines could never hold it */
} FateKind;

typedef struct {
    FateKind kind;
    Millis ended_at;
    Millis waited;
    double held; /* GPU-hours, within the period */
} Fate;

/* In GPU-hours and money, within the period unless it says otherwise. */
typedef struct {
    double owned;
    double held;
    double work; /* held, less what was lost */
    double work_worth;
    double borrowed; /* held beyond what it owned */
    double lent;
    double charges;
    double lost; /* in the whole run */
    double lost_worth;
} Hours;

/* How a team's jobs, or everyone's, fare in one outcome. */
typedef struct {
    Hours hours;
    /* The work of the same jobs alone, where they may be another team's. */
    double work_alone;
    double worth_alone;
    int64_t jobs;
    int64_t finished;
    /* Of the jobs that finish in every outcome, alone too. */
    int64_t compared;
    Millis mean_wait;
    Millis p99_wait;
    Millis mean_delay; /* how much later than alone they end; negative if sooner */
    int64_t wait_bands[WAIT_BAND_COUNT];
    /* Of those that finish in every scenario, whether or not they would alone. */
    int64_t common;
    Millis common_mean_wait;
    int64_t impossible_alone;
    int64_t made_possible; /* of those, the finished */
    int64_t better_off;
    int64_t worse_off;
    int64_t worse_unfinished; /* of those; the next three are of the rest */
    Millis median_delay;
    Millis longest_delay;
    JobId most_delayed; /* or NO_ID */
} Standing;

/* Teams are the study's. */
typedef struct {
    TeamId lender; /* NO_ID for the GPUs that nobody owns */
    TeamId borrower;
    double gpu_hours;
} Loan;

/* What one GPU-hour is charged at. */
typedef struct {
    double by_tier[2];
    double idle;
} Rates;

typedef struct {
    char *name; /* "Alone", "A", "B", ... */
    char *label;
    Scenario scenario;
    TeamId *teams; /* the study's id for each of the catalog's */
    Rates *rates;  /* by PoolId */
    double capacity_gpu_hours;
    Fate *fates;         /* by JobId */
    Standing *standings; /* by the study's TeamId */
    Standing total;
    double (*timeline)[TIMELINE_SLICES]; /* by the study's TeamId: the mean GPUs held */
    GArray *loans;                       /* of Loan */
} Outcome;

typedef struct {
    Stretch period;
    bool has_dates;       /* the clock is that of the calendar */
    Millis until;         /* where the runs are cut off, or NEVER */
    GPtrArray *teams;     /* their names, from every policy */
    const Policy *priced; /* the first policy with prices, or NULL */
    double *worths;       /* by JobId: of one of its GPU-hours, wherever it runs */
    bool has_unpriced;    /* some job accepts no model that has a price there */
    size_t outcome_count;
    Outcome outcomes[1 + MOST_SCENARIOS]; /* alone, then each scenario */
} Study;

/* The scenarios have the same jobs in the same order, and outlive the study. The first says what
 * each team owns. `period` is on the calendar, or NULL for one that follows from the jobs. */
Study *study_create(const Scenario *scenarios, char *const *labels, size_t count,
                    const Stretch *period, Millis until);
void study_destroy(Study *study);

/* Once each scenario's run has been recorded: plays the teams alone, and fills in the standings. */
void study_conclude(Study *study);

static inline TeamId study_team_count(const Study *study)
{
    return (TeamId)study->teams->len;
}

/* Everyone's for NO_ID. */
static inline const Standing *outcome_standing(const Outcome *outcome, TeamId team)
{
    return team == NO_ID ? &outcome->total : &outcome->standings[team];
}

/* The work done in the period beyond what is done alone. */
static inline double standing_gained(const Standing *standing)
{
    return standing->hours.work - standing->work_alone;
}

static inline double standing_gained_worth(const Standing *standing)
{
    return standing->hours.work_worth - standing->worth_alone;
}

static inline double gpu_hours_of(int64_t gpu_milli, Millis length)
{
    return (double)gpu_milli / MILLI * (double)length / HOUR_MS;
}

/* The GPUs that give so many GPU-hours in the period. */
static inline double study_mean_gpus(const Study *study, double gpu_hours)
{
    return gpu_hours * HOUR_MS / (double)MAX(study->period.until - study->period.from, 1);
}

/* How much of one is within the other. */
static inline Millis stretch_overlap(Stretch a, Stretch b)
{
    return MAX(MIN(a.until, b.until) - MAX(a.from, b.from), 0);
}

/* GPUs that a job holds for a while. The pool is that of the outcome's catalog. */
typedef struct {
    JobId job;
    PoolId pool;
    Tier tier;
    int64_t gpu_milli;
    Stretch time;
} Tenure;

void outcome_add_tenure(Outcome *outcome, const Study *study, Tenure tenure);

/* For a team of the outcome's catalog. */
static inline Hours *outcome_hours(const Outcome *outcome, TeamId team)
{
    return &outcome->standings[outcome->teams[team]].hours;
}
