/* A pool's banks and cells follow from the nodes and the policy. When either changes they are
 * dissolved, and built again only when next needed, so that many changes cost one rebuild. */
#pragma once

#include "engine/state.h"

/* Claims in the pool go back to the queue. Running jobs keep their tier and their place. */
void layout_dissolve(Engine *engine, Pool *pool);

/* Rebuilds every pool that was dissolved, or in which a drain or a booking has begun or ended. */
void layout_refresh(Engine *engine);

/* Frees what the pool's layout holds, and touches nothing else. */
void layout_free(Pool *pool);
