#include "policy/stakes.h"

static int64_t offered_milli(const Stake *stake)
{
    return MIN(stake_unused_milli(stake), stake->lends_milli);
}

int64_t stakes_settle(Stake *stakes, size_t count, int64_t unowned_milli)
{
    int64_t excess = 0;
    int64_t offered = 0;
    for (size_t i = 0; i < count; i++) {
        excess += stake_excess_milli(&stakes[i]);
        offered += offered_milli(&stakes[i]);
        stakes[i].lent_milli = 0;
    }
    int64_t wanted = MIN(excess - unowned_milli, offered);
    /* Each takes its part of what is left, so that rounding loses nothing. */
    for (size_t i = 0; i < count && wanted > 0 && offered > 0; i++) {
        stakes[i].lent_milli = wanted * offered_milli(&stakes[i]) / offered;
        wanted -= stakes[i].lent_milli;
        offered -= offered_milli(&stakes[i]);
    }
    return excess;
}
