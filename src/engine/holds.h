/* Keeps jobs that are too large for their teams' private clusters from starving. */
#pragma once

#include "engine/state.h"

/* Starts one starving job of these teams, or holds GPUs for it; false if none can have either. */
bool holds_serve(Engine *engine, const GPtrArray *teams);
