/* Where cells are at home. A cell may go to any bank that leaves a home for all the others; that
 * check is what keeps one team's scattering from taking a whole node from another.
 * All changes go on the trail. */
#pragma once

#include "engine/state.h"

/* Makes `bank` the home of an untied cell, moving other untied cells as needed. If they can't all
 * be housed, nothing changes. */
bool homes_move(Engine *engine, Cell *cell, Bank *bank);

/* Notes where the pool's cells are, before they are dissolved. */
void homes_remember(Pool *pool);

/* Houses newly dealt cells, which name the banks that they were cut from. Each goes where its like
 * was before if all can, so that the work which ran in them fits again. */
void homes_assign(Engine *engine, Pool *pool);

/* With no check, for an arrangement that is known to fit. `bank` may be NULL for a moment. */
void homes_set(Engine *engine, Cell *cell, Bank *bank);
