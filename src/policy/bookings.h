/* Deals the GPUs that nobody owns to bookings, first come first served. */
#pragma once

#include "policy/policy.h"

/* Appends to `granted`, an array of Booking, as much of `asked` as the `pools` have left for all
 * of its time, and returns how many GPUs that is. `unowned` is by PoolId. */
int64_t bookings_grant(GArray *granted, const PolicyBooking *asked, const GArray *pools,
                       const int64_t *unowned);
