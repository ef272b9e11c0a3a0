/* What happens to one job in a run. An id may be an extra's where the engine could give one. */
#pragma once

#include "sim/state.h"

/* Passes an event to the observer, with the time, and with whole jobs in place of extras. */
void life_tell(const Simulation *sim, SimEvent event);
void life_tell_why_waiting(const Simulation *sim, SimEventKind kind, JobId id);

/* Call it before whatever happens to `id` (or NO_ID), and at the end of a pass. It tells of the
 * last change of size, unless this is a further extra of the same job. */
void life_settle_size(Simulation *sim, JobId id);

void life_arrive(Simulation *sim, JobId id);
void life_give_up(Simulation *sim, JobId id);
void life_start(Simulation *sim, const Decision *decision);
void life_change_tier(Simulation *sim, const Decision *decision);
void life_save(Simulation *sim, JobId id);
void life_finish(Simulation *sim, JobId id);
void life_give_notice(Simulation *sim, const Decision *decision);
/* Has one with a replica on the node stop in this instant. */
void life_lose_node(Simulation *sim, JobId id, NodeId node);
void life_stop(Simulation *sim, JobId id);
