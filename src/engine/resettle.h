/* Puts running guaranteed jobs back into cells after a new deal. A job that no cell can take stays
 * guaranteed outside any, and enters one when it can: only a lowered guarantee demotes it, or
 * a guarantee that is merely claimed. */
#pragma once

#include "engine/state.h"

/* With `prefers_homes`, cells stay where they are unless moving them settles more jobs. */
void resettle_pool(Engine *engine, Pool *pool, bool prefers_homes);

/* Tries again for the team's jobs that are outside cells. False if some still are. */
bool resettle_team(Engine *engine, Team *team);

/* Gives a job back the claim that it lost to a new deal, if that was guaranteed and still can be.
 * Nothing but the deal may have changed since. */
void resettle_claim(Engine *engine, Job *job);
