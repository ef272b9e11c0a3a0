/* One request that the relay puts to the service, and the answer on its way back. The request is of
 * the relay's own making, so the service reads only well-formed HTTP with headers that it knows. */
#pragma once

#include "service/http.h"

/* Replies to `request`, now or later. `socket` is the service's abstract one. */
void errand_run(struct event_base *loop, const char *socket, HttpRequest *request);
