/* What teams and users are charged, and the limits on it. All changes go on the trail.
 * A claim is charged like a running job; a victim stops being charged at its notice. */
#pragma once

#include "engine/state.h"

/* Adds (+1) or removes (-1) the job, in its pool and tier. */
void usage_charge(Engine *engine, const Job *job, int sign);

/* Takes a job out of the `soon` horizon and off its team's account, or puts it back. */
void usage_lift(Engine *engine, Job *job);
void usage_put_back(Engine *engine, Job *job);

typedef struct {
    const Team *team;
    const Limit *limit;
    bool of_user;
    int64_t used_milli;
    int64_t most_milli; /* the limit, with what bookings add to it */
} Breach;

/* Finds a limit that the job, which isn't charged yet, would exceed in this pool. */
bool usage_find_breach(const Engine *engine, const Job *job, const Pool *pool, Occasion occasion,
                       Breach *breach);
Reason usage_breach_reason(const Job *job, const Breach *breach, Occasion occasion);
bool usage_limit_covers(const Limit *limit, const Pool *pool);

/* The GPUs that other teams' lend limits keep from this one. */
int64_t usage_withheld_from(const Account *account, Occasion occasion);

/* To be called when what an account owns has changed. */
void usage_update_withheld(Engine *engine, Account *account, Occasion occasion);
