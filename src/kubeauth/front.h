/* The whole API of a service on Kubernetes: the socket in the state folder, for root and the
 * service's own user, and a TCP listener for whoever the cluster knows. */
#pragma once

#include "kubeapi/client.h"
#include "kubeauth/proxy.h"
#include "service/listening.h"
#include "service/service.h"

typedef struct Front Front;

/* Listens, and logs where. Until a service is attached, /healthz answers 200 and all else 503.
 * The state folder, the client and `proxy` must outlive it. SIGPIPE must be ignored. */
Front *front_create(struct event_base *loop, StateDir *state, KubeClient *client,
                    const ListenOptions *options, const ProxyOptions *proxy, bool only_watches,
                    GError **error);
/* Call it once the loop has stopped, and before destroying the service. */
void front_destroy(Front *front);

/* Call it once, when the Lease is held and the first read is done. Unless we only watch, it
 * also tells kubectl-gpuaas where we are. `cancel` arrives as service_cancel(), and `pause` as
 * service_set_paused(). */
void front_attach(Front *front, Service *service);
