#include "service/connections.h"

#include <event2/buffer.h>
#include <glib.h>
#include <netdb.h>
#include <sys/socket.h>

enum {
    MOST_ARRIVALS = 16, /* in one round of the loop */
    MOST_SURPLUS = 16,
    SURPLUS_LIFE_S = 5,
    MOST_BYTES_OF_PARTY = 64 << 20,
};

typedef struct {
    char *name;
    GQueue served; /* of Connection, oldest first */
    GQueue surplus;
    size_t bytes;
} Party;

typedef struct {
    Connections *all;
    struct bufferevent *stream;
    Party *party; /* NULL once it is cut */
    bool is_surplus;
    size_t bytes; /* of its request, and of what is unsent of its answer */
    struct event *deadline;
} Connection;

struct Connections {
    struct evconnlistener *listener;
    ConnectionLimits limits;
    GPtrArray *arrivals; /* of bufferevent */
    struct event *admission;
    GHashTable *open;    /* evhttp_connection -> Connection */
    GHashTable *parties; /* by name */
    unsigned served;
};

char *connections_name_party(int socket)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    struct ucred credentials;
    char host[NI_MAXHOST] = "";
    if (getpeername(socket, (struct sockaddr *)&address, &size) == 0 &&
        address.ss_family != AF_UNIX)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    else if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials,
                        &(socklen_t){sizeof credentials}) == 0)
        return g_strdup_printf("uid %u", credentials.uid);
    return g_strconcat("host ", host, NULL);
}

static void party_destroy(void *item)
{
    Party *party = item;
    g_free(party->name);
    g_free(party);
}

static Party *find_or_add_party(Connections *connections, int socket)
{
    g_autofree char *name = connections_name_party(socket);
    Party *party = g_hash_table_lookup(connections->parties, name);
    if (!party) {
        party = g_new0(Party, 1);
        party->name = g_steal_pointer(&name);
        g_hash_table_insert(connections->parties, party->name, party);
    }
    return party;
}

static void stop_counting(Connection *connection)
{
    Party *party = g_steal_pointer(&connection->party);
    if (!party)
        return;
    g_queue_remove(connection->is_surplus ? &party->surplus : &party->served, connection);
    connection->all->served -= !connection->is_surplus;
    party->bytes -= connection->bytes;
    if (!party->served.length && !party->surplus.length)
        g_hash_table_remove(connection->all->parties, party->name);
}

/* Whoever reads or writes it then finds it closed, and cleans up as for any client that left. */
static void cut(Connection *connection)
{
    shutdown(bufferevent_getfd(connection->stream), SHUT_RDWR);
    stop_counting(connection);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                        void *connection)
{
    cut(connection);
}

/* A connection's own bytes are not held against it, so that one long answer is always sent. */
static void count_bytes(struct evbuffer *buffer, const struct evbuffer_cb_info *change,
                        void *context)
{
    Connection *connection = context;
    Party *party = connection->party;
    if (!party)
        return;
    size_t sent = buffer == bufferevent_get_output(connection->stream) ? change->n_deleted : 0;
    connection->bytes += change->n_added - sent;
    party->bytes += change->n_added - sent;
    if (change->n_added && party->bytes - connection->bytes > MOST_BYTES_OF_PARTY)
        cut(connection);
}

static void on_closed(struct evhttp_connection *http, void *context)
{
    Connection *connection = context;
    evhttp_connection_set_closecb(http, NULL, NULL);
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), count_bytes, connection);
    evbuffer_remove_cb(bufferevent_get_output(connection->stream), count_bytes, connection);
    stop_counting(connection);
    event_free(connection->deadline);
    g_hash_table_remove(connection->all->open, http);
}

static void make_room(Connections *connections)
{
    Party *largest = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, connections->parties);
    for (void *item; g_hash_table_iter_next(&iterator, NULL, &item);)
        if (!largest || ((Party *)item)->served.length > largest->served.length)
            largest = item;
    if (largest)
        cut(g_queue_peek_head(&largest->served));
}

static void admit(Connections *connections, struct bufferevent *stream,
                  struct evhttp_connection *http)
{
    const ConnectionLimits *limits = &connections->limits;
    Party *party = find_or_add_party(connections, bufferevent_getfd(stream));
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .all = connections,
        .stream = stream,
        .party = party,
        .is_surplus = party->served.length >= limits->most_of_party,
        .deadline = evtimer_new(bufferevent_get_base(stream), on_deadline, connection),
    };
    g_hash_table_insert(connections->open, http, connection);
    g_queue_push_tail(connection->is_surplus ? &party->surplus : &party->served, connection);
    connections->served += !connection->is_surplus;
    evhttp_connection_set_closecb(http, on_closed, connection);
    evbuffer_add_cb(bufferevent_get_input(stream), count_bytes, connection);
    evbuffer_add_cb(bufferevent_get_output(stream), count_bytes, connection);
    int life_s = connection->is_surplus ? SURPLUS_LIFE_S : limits->longest_life_s;
    if (life_s)
        event_add(connection->deadline, &(struct timeval){.tv_sec = life_s});
    if (party->surplus.length > MOST_SURPLUS)
        cut(g_queue_peek_head(&party->surplus));
    if (connections->served > limits->most)
        make_room(connections);
}

/* libevent 2.1 has no callback for a new connection. But by now it has given the stream its
 * socket, and made the connection the argument of its callbacks; and it has read nothing yet. */
static void admit_arrivals(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                           void *context)
{
    Connections *connections = context;
    for (guint i = 0; i < connections->arrivals->len; i++) {
        void *http = NULL;
        bufferevent_getcb(connections->arrivals->pdata[i], NULL, NULL, NULL, &http);
        if (http)
            admit(connections, connections->arrivals->pdata[i], http);
    }
    if (connections->arrivals->len >= MOST_ARRIVALS)
        evconnlistener_enable(connections->listener);
    g_ptr_array_set_size(connections->arrivals, 0);
}

static void let_go(void *stream)
{
    bufferevent_decref(stream);
}

Connections *connections_create(struct evconnlistener *listener, ConnectionLimits limits)
{
    Connections *connections = g_new(Connections, 1);
    *connections = (Connections){
        .listener = listener,
        .limits = limits,
        .arrivals = g_ptr_array_new_with_free_func(let_go),
        .admission = evtimer_new(evconnlistener_get_base(listener), admit_arrivals, connections),
        .open = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .parties = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, party_destroy),
    };
    return connections;
}

void connections_destroy(Connections *connections)
{
    event_free(connections->admission);
    g_ptr_array_unref(connections->arrivals);
    g_hash_table_unref(connections->open);
    g_hash_table_unref(connections->parties);
    g_free(connections);
}

void connections_add(Connections *connections, struct bufferevent *stream)
{
    bufferevent_incref(stream);
    g_ptr_array_add(connections->arrivals, stream);
    event_active(connections->admission, EV_TIMEOUT, 0);
    /* Otherwise the listener accepts for as long as there is anyone to accept. */
    if (connections->arrivals->len >= MOST_ARRIVALS)
        evconnlistener_disable(connections->listener);
}

bool connections_is_surplus(const Connections *connections, struct evhttp_connection *http)
{
    const Connection *connection = g_hash_table_lookup(connections->open, http);
    return connection && (connection->is_surplus || !connection->party);
}
