/* A question for the accounts. */
#pragma once

#include "engine/engine.h"

/* How much of its unused guarantee a team lets others use, or UNLIMITED. */
int64_t engine_lend_limit_milli(Engine *engine, TeamId team, PoolId pool);
