#include "engine/lending.h"

#include "engine/state.h"

int64_t engine_lend_limit_milli(Engine *engine, TeamId team, PoolId pool)
{
    return account_of(team_at(engine, team), pool_at(engine, pool))->lend_limit_milli;
}
