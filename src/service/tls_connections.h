/* The open connections of one TLS listener. Anyone on the network can open them, so they are few
 * and short-lived: the oldest gives way to a newcomer, which lets probes past stalled clients and
 * leaves the scheduler its descriptors. */
#pragma once

#include <event2/bufferevent.h>
#include <event2/listener.h>

#include "service/tls.h"

typedef struct TlsConnections TlsConnections;

TlsConnections *tls_connections_create(const Tls *tls, struct evconnlistener *listener);
void tls_connections_destroy(TlsConnections *connections);

/* For a connection that was just accepted. It is counted until the bufferevent is freed. */
struct bufferevent *tls_connections_open(TlsConnections *connections);
