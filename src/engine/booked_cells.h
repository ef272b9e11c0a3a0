/* The cells of bookings, which are cut from the room that the owners' cells leave. */
#pragma once

#include "engine/state.h"

/* Adds them to the pool's cells, which must all have homes, and houses them. `formers` is as for
 * homes_assign(). */
void booked_cells_add(Engine *engine, Pool *pool, const GArray *formers);

/* Whether the job may enter the cell. A protected job must outlast every booking, and a keeper
 * those before its own, so they may be in only as many cells of each size as last that long. */
bool booked_cells_admit(const Engine *engine, const Cell *cell, const Job *job);
