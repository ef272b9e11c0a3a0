/* The tree of teams, built from their specs. */
#pragma once

#include "engine/state.h"

Team *team_create(TeamId id);
void team_destroy(Team *team);

bool team_is_under_limit(const Team *team);

/* Has the guarantee of the team, or of every team, handed out again. */
void team_set_changed(Engine *engine, Team *team);
void team_set_all_changed(Engine *engine);

/* Displacing the team's own borrowers may now make room where it didn't. */
void team_retry_displacing(Team *team);

/* Something has left the node, so the borrowers there might be promoted where they stand, or be
 * worth displacing. */
void team_wake_borrowers_on(Engine *engine, const Node *node);
void team_wake_neighbours_of(Engine *engine, const Job *job);

/* Gives every team its new spec and empty accounts. No job may be charged or queued meanwhile. */
void team_configure_all(Engine *engine, const EngineConfig *config);
