/* Ends the processes of a reservation that is stopping, and then the reservation. It asks the
 * driver afresh, since a process may have come since the last report, or come in another's place.
 */
#pragma once

#include "service/service.h"
#include "service/workers.h"

typedef struct Clearing Clearing;

Clearing *clearing_create(struct event_base *loop, Workers *workers, Service *service, JobId job);
void clearing_destroy(Clearing *clearing);
