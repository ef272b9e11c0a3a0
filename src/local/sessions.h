/* Keeps time for shells and reservations: warns before their end, and ends a reservation, which has
 * no supervisor to do so. All that it knows is in their records. */
#pragma once

#include "service/service.h"

typedef struct Sessions Sessions;

Sessions *sessions_create(struct event_base *loop, Service *service, GError **error);
void sessions_destroy(Sessions *sessions);
