/* Which teams are worth a visit in a turn. Under a backlog most have only lines that are sure to
 * fail, and their sets of requests show that without a look at any line. */
#pragma once

#include "engine/state.h"

/* Zero at the start of each turn. */
typedef struct {
    RequestSet known;
    RequestSet may_start; /* on free room, or by having others yield */
    RequestSet has_room; /* for a replica, maybe, so that a team's own victims might add the rest */
} Prospects;

/* Whether no line of this class could borrow in any way. The team's lineup must be current. */
bool prospects_are_none(Engine *engine, Prospects *prospects, const Team *team, JobClass class);

/* Tries may have found more about these. */
void prospects_forget(Prospects *prospects, const RequestSet *requests);
