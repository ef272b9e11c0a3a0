/* Whose GPUs the borrowers hold. Nobody lends a particular GPU, so the accounts follow a rule, for
 * one model at one moment: what teams hold beyond what they own comes from the GPUs that nobody
 * owns, and the rest from the other owners in proportion to what each could lend. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t owned_milli;
    int64_t lends_milli; /* at most */
    int64_t used_milli;
    int64_t lent_milli; /* set by stakes_settle() */
} Stake;

static inline int64_t stake_unused_milli(const Stake *stake)
{
    return MAX(stake->owned_milli - stake->used_milli, 0);
}

static inline int64_t stake_excess_milli(const Stake *stake)
{
    return MAX(stake->used_milli - stake->owned_milli, 0);
}

/* Returns what all of them hold beyond what they own. */
int64_t stakes_settle(Stake *stakes, size_t count, int64_t unowned_milli);
