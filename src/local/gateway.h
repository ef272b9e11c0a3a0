/* The network side of a server. The service binds the port and never accepts on it: the relay does,
 * and comes in by a socket of its own, where a caller is known only by a code or a session. */
#pragma once

#include "service/api.h"
#include "service/listening.h"

typedef struct Gateway Gateway;

/* Takes over the listener's socket. `backend` is that of the Unix socket. */
Gateway *gateway_create(struct event_base *loop, Service *service, const ApiBackend *backend,
                        GError **error);
void gateway_destroy(Gateway *gateway);
