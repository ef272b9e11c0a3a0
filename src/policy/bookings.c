#include "policy/bookings.h"

typedef struct {
    Millis at;
    int64_t gpus; /* negative at an end */
} Change;

/* Ends come first, so that one booking may begin as another ends. */
static int compare_changes(const void *left, const void *right)
{
    const Change *a = left;
    const Change *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->gpus > b->gpus) - (a->gpus < b->gpus);
}

static int64_t most_booked_during(const GArray *granted, PoolId pool, const PolicyBooking *asked)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (guint i = 0; i < granted->len; i++) {
        const Booking *other = &g_array_index(granted, Booking, i);
        Change both[] = {{other->from, other->gpus}, {other->until, -other->gpus}};
        if (other->pool == pool && other->from < asked->until && asked->from < other->until)
            g_array_append_vals(changes, both, G_N_ELEMENTS(both));
    }
    g_array_sort(changes, compare_changes);
    int64_t booked = 0;
    int64_t most = 0;
    for (guint i = 0; i < changes->len; i++) {
        booked += g_array_index(changes, Change, i).gpus;
        most = MAX(most, booked);
    }
    return most;
}

/* A job runs in one pool, so a booking is split only if no pool has room for all of it. */
int64_t bookings_grant(GArray *granted, const PolicyBooking *asked, const GArray *pools,
                       const int64_t *unowned)
{
    int64_t missing = asked->gpus;
    for (int may_split = false; may_split <= true; may_split++) {
        for (guint i = 0; i < pools->len && missing; i++) {
            PoolId pool = g_array_index(pools, PoolId, i);
            int64_t gpus = MIN(missing, unowned[pool] - most_booked_during(granted, pool, asked));
            if (gpus < (may_split ? 1 : missing))
                continue;
            Booking booking = {asked->team, pool, gpus, asked->from, asked->until};
            g_array_append_val(granted, booking);
            missing -= gpus;
        }
    }
    return asked->gpus - missing;
}
