/* A complete way for one job to run: a place for every replica, and the jobs that must make room.
 * Making a plan changes the state on the trail; carrying it out makes that final. */
#pragma once

#include "engine/sieve.h"

/* Below every priority. */
#define NO_REACH INT64_MIN

typedef struct {
    /* What to try. */
    Engine *engine;
    Job *job;
    Pool *pool;
    Tier tier;
    Means means;
    int64_t reach; /* the highest priority that it may displace in its own team */
    bool explains; /* says what is in the way of a borrower that finds no free room */
    int32_t level;
    int32_t domain; /* at that level, the one to stay in; or NO_ID */

    BankSet *clearable; /* while replicas are placed: see victims_banks() */

    /* What came of it. */
    GPtrArray *victims; /* lifted; NULL until there is one */
    GPtrArray *demoted; /* likewise */
    Millis ready_at;    /* when all the victims can have notice, or are expected to end */
    int64_t worth_lost; /* to the jobs still to come */
    Reason refusal;
} Plan;

Plan plan_create(Engine *engine, Job *job, Pool *pool, Tier tier, Means means);
void plan_free(Plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_free)

/* The job gives up any claim that it has. On failure nothing changes, and `refusal` says why. */
bool plan_make(Plan *plan);

/* Whether the job, as a borrower, might start on room that is kept for a claim. */
bool plan_may_fill_claims(const Engine *engine, const Job *job);

/* Starts the job, or gives it a claim and its victims notice. */
void plan_carry_out(Plan *plan);

/* Makes a plan and carries it out. `refusal` may be NULL. */
bool plan_try(Engine *engine, Job *job, Pool *pool, Tier tier, Means means, Reason *refusal);
