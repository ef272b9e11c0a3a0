#include "service/tls_connections.h"

#include <event2/bufferevent_ssl.h>
#include <sys/socket.h>

enum {
    MOST_CONNECTIONS = 256,
    LONGEST_LIFE_S = 60,
    ACCEPT_PAUSE_US = 1000,
};

struct TlsConnections {
    const Tls *tls;
    struct evconnlistener *listener;
    struct event *resume;
    GQueue open; /* of Connection, oldest first */
};

/* It belongs to its session, which libevent may free after the listener has gone. */
typedef struct {
    SSL *session;
    TlsConnections *counted_in; /* or NULL */
    struct event *deadline;
} Connection;

static void stop_counting(Connection *connection)
{
    if (connection->counted_in)
        g_queue_remove(&connection->counted_in->open, connection);
    connection->counted_in = NULL;
    g_clear_pointer(&connection->deadline, event_free);
}

/* Whoever reads or writes it then finds it closed, and cleans up as for any client that left. */
static void cut(Connection *connection)
{
    shutdown(SSL_get_fd(connection->session), SHUT_RDWR);
    stop_counting(connection);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                        void *connection)
{
    cut(connection);
}

static void on_session_freed(void *session G_GNUC_UNUSED, void *connection,
                             CRYPTO_EX_DATA *slots G_GNUC_UNUSED, int slot G_GNUC_UNUSED,
                             long number G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    if (connection)
        stop_counting(connection);
    g_free(connection);
}

static int connection_slot(void)
{
    static int slot = -1;
    if (slot < 0)
        slot = SSL_get_ex_new_index(0, NULL, NULL, NULL, on_session_freed);
    return slot;
}

static void resume_accepting(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                             void *listener)
{
    evconnlistener_enable(listener);
}

TlsConnections *tls_connections_create(const Tls *tls, struct evconnlistener *listener)
{
    TlsConnections *connections = g_new(TlsConnections, 1);
    *connections = (TlsConnections){
        tls, listener, evtimer_new(evconnlistener_get_base(listener), resume_accepting, listener)};
    return connections;
}

void tls_connections_destroy(TlsConnections *connections)
{
    if (!connections)
        return;
    while (connections->open.head)
        stop_counting(connections->open.head->data);
    event_free(connections->resume);
    g_free(connections);
}

/* The pause lets the loop close the one that was cut before it accepts another. */
static void make_room(TlsConnections *connections)
{
    cut(g_queue_peek_head(&connections->open));
    evconnlistener_disable(connections->listener);
    event_add(connections->resume, &(struct timeval){.tv_usec = ACCEPT_PAUSE_US});
}

struct bufferevent *tls_connections_open(TlsConnections *connections)
{
    if (connections->open.length >= MOST_CONNECTIONS)
        make_room(connections);
    struct event_base *loop = evconnlistener_get_base(connections->listener);
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){tls_start_session(connections->tls), connections,
                               evtimer_new(loop, on_deadline, connection)};
    SSL_set_ex_data(connection->session, connection_slot(), connection);
    event_add(connection->deadline, &(struct timeval){.tv_sec = LONGEST_LIFE_S});
    g_queue_push_tail(&connections->open, connection);
    return bufferevent_openssl_socket_new(loop, -1, connection->session, BUFFEREVENT_SSL_ACCEPTING,
                                          BEV_OPT_CLOSE_ON_FREE);
}
