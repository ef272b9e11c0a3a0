/* How long jobs run, learned from those that have ended. */
#pragma once

#include <glib.h>

#include "base/units.h"

/* The groups that a job belongs to, the narrowest first. */
typedef enum {
    SAME_NAME, /* and user, size and time limit */
    SAME_SIZE, /* and user and time limit */
    SAME_USER,
    SAME_TEAM,
    ANY_JOB,
    LIKENESS_COUNT
} Likeness;

typedef struct {
    uint64_t groups[LIKENESS_COUNT];
} JobKind;

/* `user` and `name` may be NULL. Words with a digit don't count in a name, so train-41 is like
 * train-42. */
JobKind job_kind(const char *team, const char *user, const char *name, int64_t gpu_milli,
                 Millis time_limit);

typedef struct Durations Durations;

Durations *durations_create(void);
void durations_destroy(Durations *durations);

void durations_learn(Durations *durations, const JobKind *kind, Millis duration);

/* Fills `draws` with equally likely lengths of the whole run of a job that has lasted `age`, from
 * those like it that lasted longer. Each is NEVER if there are too few of those. The same seed
 * gives the same draws. */
void durations_draw(const Durations *durations, const JobKind *kind, Millis age, uint64_t seed,
                    Millis *draws, size_t count);
