/* The borrowers of a team that rebalancing could take. It reads those of all teams in each turn, so
 * they are kept side by side until the team changes. */
#pragma once

#include "engine/state.h"

/* One bank of such a job. */
typedef struct {
    int64_t share_milli; /* of the whole job */
    int64_t gpu_milli;   /* in this bank */
    Millis until;        /* after which it has too much to lose */
    PoolId pool;         /* the job's, or NO_ID */
    PoolId bank_pool;    /* or NO_ID, for GPUs that are in no bank */
    uint32_t bank_index;
    bool has_unlike_members;
} Loan;

typedef struct {
    const Loan *items;
    size_t count;
} Loans;

Loans loans_of(const Engine *engine, Team *team);
