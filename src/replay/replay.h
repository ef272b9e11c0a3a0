/* A recorded period as input for the simulator, as it ran or under another policy. Its clock is
 * that of the ledger: milliseconds since 1970. */
#pragma once

#include "replay/recorded.h"
#include "sim/simulation.h"

typedef struct Replay Replay;

/* Takes `recorded` over, and replays it as it ran to see how close that comes. `moves` is as in
 * teams.h, and must outlive the replay. A `tolerance` of 0 is the default. */
Replay *replay_create(Recorded *recorded, const GPtrArray *moves, Millis tolerance, GError **error);
void replay_destroy(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_destroy)

Period replay_period(const Replay *replay);

/* The three steps to a scenario, in order. The cluster may come from elsewhere, or be changed
 * before the last step. `policy`, which is taken over, is NULL for those that ran. Every trace has
 * the same jobs under the same ids. */
Catalog *replay_catalog(Replay *replay, Policy *policy, GError **error);
Cluster *replay_cluster(Replay *replay, Catalog *catalog);
Trace *replay_trace(Replay *replay, Catalog *catalog, Cluster *cluster, bool is_as_ran,
                    GError **error);

/* The period, the fidelity, and what has been assumed for all scenarios so far. */
json_t *replay_view(const Replay *replay);
