/* The cells of bookings, which are cut from the room that the owners' cells leave. */
#pragma once

#include "engine/state.h"

/* Adds them to the pool's cells, which must all have homes, and houses them. `formers` is as for
 * homes_assign(). */
void booked_cells_add(Engine *engine, Pool *pool, const GArray *formers);
