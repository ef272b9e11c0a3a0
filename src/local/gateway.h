/* --listen on a server. The service binds the port and never accepts on it: the relay does, and
 * comes in by a socket of its own, where nobody is anybody. */
#pragma once

#include "service/listening.h"
#include "service/service.h"

typedef struct Gateway Gateway;

Gateway *gateway_create(struct event_base *loop, Service *service, const StateDir *state,
                        const ListenOptions *options, GError **error);
void gateway_destroy(Gateway *gateway);
