/* Hands each team's private cluster to its jobs, in rank order. */
#pragma once

#include "engine/state.h"

/* Serves the teams for which something has changed. False if there were none. */
bool owners_serve(Engine *engine);
