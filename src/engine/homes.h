/* Where cells are at home. A cell may go to any bank that leaves a home for all the others; that
 * check is what keeps one team's scattering from taking a whole node from another.
 * All changes go on the trail. */
#pragma once

#include "engine/state.h"

/* Makes `bank` the home of an untied cell, moving other untied cells as needed. If they can't all
 * be housed, nothing changes. */
bool homes_move(Engine *engine, Cell *cell, Bank *bank);

/* With no check, for an arrangement that is known to fit. `bank` may be NULL for a moment. */
void homes_set(Engine *engine, Cell *cell, Bank *bank);
