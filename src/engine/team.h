/* The tree of teams, built from their specs. */
#pragma once

#include "engine/state.h"

Team *team_create(TeamId id);
void team_destroy(Team *team);

/* Gives every team its new spec and empty accounts. No job may be charged or queued meanwhile. */
void team_configure_all(Engine *engine, const EngineConfig *config);
