/* The cells of bookings, which are cut from the room that the owners' cells leave. */
#pragma once

#include "engine/state.h"

/* Adds them to the pool's cells, which must all have homes, and houses them. `formers` is as for
 * homes_assign(). */
void booked_cells_add(Engine *engine, Pool *pool, const GArray *formers);

/* Whether the job may enter the cell. A booking ends, and a protected job could not be made to
 * leave, so those may be in only as many cells of each size as their team owns. */
bool booked_cells_admit(const Cell *cell, const Job *job);
