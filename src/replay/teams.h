/* Which team of another policy a recorded job belongs to. */
#pragma once

#include "replay/recorded.h"

/* Each move is "OLD=NEW", where OLD is a team, "user:NAME" or "namespace:NAME". The array may be
 * NULL. It is an error if one is malformed, or moves no job. */
bool teams_check_moves(const GPtrArray *moves, const Recorded *recorded, GError **error);

/* The first move that applies; or NULL. `job` needs only its team, and may have no user. */
const char *teams_find_move(const GPtrArray *moves, const RecordedJob *job);

/* The only team that lists its namespace or else its user, or else the user's own where the policy
 * has those; or NULL. */
const char *teams_derive(const Policy *policy, const RecordedJob *job);
