/* A policy applied to the hardware, for the files of this folder alone. */
#pragma once

#include "policy/catalog.h"

typedef struct {
    const Catalog *catalog;
    PoolId pool_count;
    int64_t *owned;              /* by team and pool; the hardware is the team NO_ID */
    int64_t *handed;             /* likewise: how much of that its children own */
    const PolicyAmount **shaped; /* likewise: the entry that gives it a shape, or NULL */
    GArray *bookings;
    GPtrArray *arrays; /* what `config` points into */
    GPtrArray *problems;
    EngineConfig config;
    TeamSpec teams[];
} Resolution;

Resolution *resolution_create(const Catalog *catalog);
void resolution_destroy(Resolution *resolution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolution, resolution_destroy)

/* An index into the arrays that are by team and pool. */
static inline size_t resolution_cell(const Resolution *resolution, TeamId team, PoolId pool)
{
    return (size_t)(team + 1) * resolution->pool_count + pool;
}

/* What the team owns, and has not handed to its children. */
static inline int64_t resolution_left(const Resolution *resolution, TeamId team, PoolId pool)
{
    size_t at = resolution_cell(resolution, team, pool);
    return resolution->owned[at] - resolution->handed[at];
}

/* Takes the array over, if it isn't NULL, and returns it. */
static inline GArray *resolution_keep(Resolution *resolution, GArray *array)
{
    if (array)
        g_ptr_array_add(resolution->arrays, array);
    return array;
}

/* A booking or a drain that was made by command has no line. */
void resolution_add_problem(const Resolution *resolution, int line, const char *cause);
/* A problem with an amount of a team's, or with a cost if that is NO_ID. */
void resolution_complain(Resolution *resolution, TeamId team, const PolicyAmount *amount,
                         const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Fills in `owned`, `handed` and `shaped`. This and the next two are in guarantees.c. */
void resolution_deal_guarantees(Resolution *resolution);
/* The entry that gives a team a shape in this pool, or NULL. */
const PolicyAmount *resolution_shaped_entry(const Resolution *resolution, TeamId team, PoolId pool);
/* A parent keeps as many pieces of its shape as its children leave it GPUs for. */
Shape resolution_shape(const Resolution *resolution, TeamId team, PoolId pool);

/* Grants what is left for it, and complains if that isn't all. It leaves `config` out of date. */
void resolution_add_booking(Resolution *resolution, const PolicyBooking *booking);
