/* Puts running guaranteed jobs back into cells after a new deal. A job that no cell can take stays
 * guaranteed outside any, and enters one when it can: only a lowered guarantee demotes it, or
 * a guarantee that is merely claimed. */
#pragma once

#include "engine/state.h"

void resettle_pool(Engine *engine, Pool *pool);

/* Tries again for the team's jobs that are outside cells. False if some still are. */
bool resettle_team(Engine *engine, Team *team);
