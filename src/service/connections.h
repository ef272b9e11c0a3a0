/* The open connections of one listener, counted by party: the user on a Unix socket, the host on
 * TCP. No party can take the service's descriptors or memory, or keep another out: when there are
 * too many in all, the oldest of the party that has the most gives way. */
#pragma once

#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <stdbool.h>

typedef struct Connections Connections;

typedef struct {
    unsigned most;
    unsigned most_of_party; /* a few more are let in, only to be told so */
    int longest_life_s;     /* or 0 */
} ConnectionLimits;

Connections *connections_create(struct evconnlistener *listener, ConnectionLimits limits);
/* After the HTTP server. */
void connections_destroy(Connections *connections);

/* For the stream that the HTTP server is about to give to a new connection. */
void connections_add(Connections *connections, struct bufferevent *stream);

/* Whether its request is to be refused. */
bool connections_is_surplus(const Connections *connections, struct evhttp_connection *http);

/* The caller frees it. */
char *connections_name_party(int socket);
