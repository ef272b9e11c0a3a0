/* When a run is over, kills what its supervisor could not reach: the containers that an engine has
 * started for it, and the process that it has adopted. */
#pragma once

#include "service/service.h"
#include "service/workers.h"

typedef struct Escapees Escapees;

/* Create it before the runner, which forgets the supervisors of the runs that it finds ended. */
Escapees *escapees_create(struct event_base *loop, Service *service, GError **error);
void escapees_destroy(Escapees *escapees);
