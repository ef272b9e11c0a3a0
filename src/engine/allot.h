/* Turns what teams are promised and have booked into cells, each with a home. */
#pragma once

#include "engine/state.h"

/* For a pool that has its banks, and no cells yet. */
void allot_cells(Engine *engine, Pool *pool);
