/* The metrics that are counted as things happen, from the start of this process. */
#pragma once

#include "service/exposition.h"
#include "service/service.h"

typedef struct Meters Meters;

/* Observes the service, and must outlive its last turn. */
Meters *meters_create(Service *service);
void meters_destroy(Meters *meters);

/* Since when a waiting job has fitted within what its team owns and isn't using; or NEVER. */
Millis meters_owed_since(Meters *meters, const Record *record);

/* The label of a team. Those that the policy doesn't declare share one, since they are named after
 * users or namespaces, of which there is no end. */
const char *meters_team_label(const Service *service, const char *team);

void meters_expose(Meters *meters, Exposition *out);
