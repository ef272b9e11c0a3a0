#include "service/http.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "service/connections.h"
#include "service/log.h"

#define BEARER "Bearer "

enum {
    MOST_HEADER_BYTES = 16 << 10,
    ACCEPT_PAUSE_S = 1,
    STALLED_READER_S = 60,
    STATUS_NOT_MODIFIED = 304,
    STATUS_UNIDENTIFIED = 401,
    STATUS_UNAVAILABLE = 503,
    ONE_FILE_IN = 4, /* may be a connection; and so many users can have all that they may */
};

typedef struct {
    size_t body_bytes;
    int idle_s;
    ConnectionLimits connections;
} Limits;

/* A job's arguments and environment, of which exec takes 2 MiB, come only over the Unix socket. */
static const Limits UNIX_LIMITS = {4 << 20, 60, {4096, 256}};
/* A host may be a proxy for every user, so it has no limit of its own. */
static const Limits TCP_LIMITS = {64 << 10, 10, {256, G_MAXUINT, .longest_life_s = 60}};

struct Http {
    struct evhttp *server;
    Limits limits;
    const Tls *tls; /* or NULL */
    Connections *connections;
    HttpHandler handler;
    void *context;
};

static bool is_unix(int socket)
{
    int domain = AF_UNSPEC;
    getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    return domain == AF_UNIX;
}

static struct bufferevent *open_stream(struct event_base *loop, void *context)
{
    const Http *http = context;
    struct bufferevent *stream =
        http->tls ? bufferevent_openssl_socket_new(loop, -1, tls_start_session(http->tls),
                                                   BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
                  : bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE);
    /* Given NULL, evhttp would carry on without TLS. */
    if (!stream)
        g_error("out of memory for a connection");
    /* Its own limits miss a chunk's size line that never ends. */
    bufferevent_setwatermark(stream, EV_READ, 0, http->limits.body_bytes + MOST_HEADER_BYTES);
    connections_add(http->connections, stream);
    return stream;
}

static void on_request(struct evhttp_request *request, void *context)
{
    Http *http = context;
    if (!connections_is_surplus(http->connections, evhttp_request_get_connection(request))) {
        http->handler(http->context, request);
        return;
    }
    g_autoptr(json_t) refusal =
        json_pack("{ss ss}", "error", "unavailable", "message",
                  "you have too many connections to the service; end some of your gpuaas commands");
    http_reply(request, STATUS_UNAVAILABLE, refusal);
}

static void resume_accepting(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                             void *listener)
{
    evconnlistener_enable(listener);
}

/* With no descriptor left the socket stays readable, and the loop would spin. */
static void pause_accepting(struct evconnlistener *listener, void *context G_GNUC_UNUSED)
{
    log_line("warning: cannot accept a connection: %s", g_strerror(errno));
    evconnlistener_disable(listener);
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                    &(struct timeval){.tv_sec = ACCEPT_PAUSE_S});
}

static Limits limits_for(int listener)
{
    Limits limits = is_unix(listener) ? UNIX_LIMITS : TCP_LIMITS;
    ConnectionLimits *open = &limits.connections;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        open->most = (unsigned)MIN(open->most, files.rlim_cur / ONE_FILE_IN);
    if (is_unix(listener))
        open->most_of_party = MIN(open->most_of_party, open->most / ONE_FILE_IN);
    return limits;
}

Http *http_create(struct event_base *loop, int listener, const Tls *tls, HttpHandler handler,
                  void *context)
{
    Http *http = g_new(Http, 1);
    *http =
        (Http){evhttp_new(loop), limits_for(listener), tls, .handler = handler, .context = context};
    evhttp_set_max_body_size(http->server, (ev_ssize_t)http->limits.body_bytes);
    evhttp_set_max_headers_size(http->server, MOST_HEADER_BYTES);
    evhttp_set_timeout(http->server, http->limits.idle_s);
    evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_POST);
    evhttp_set_bevcb(http->server, open_stream, http);
    evhttp_set_gencb(http->server, on_request, http);
    struct evconnlistener *accepting = evconnlistener_new(
        loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, listener);
    evconnlistener_set_error_cb(accepting, pause_accepting);
    evhttp_bind_listener(http->server, accepting);
    http->connections = connections_create(accepting, http->limits.connections);
    return http;
}

void http_destroy(Http *http)
{
    if (!http)
        return;
    evhttp_free(http->server);
    connections_destroy(http->connections);
    g_free(http);
}

void http_set_most_body_bytes(Http *http, size_t bytes)
{
    http->limits.body_bytes = bytes;
    evhttp_set_max_body_size(http->server, (ev_ssize_t)bytes);
}

unsigned http_most_connections(const Http *http)
{
    return MIN(http->limits.connections.most, http->limits.connections.most_of_party);
}

static GArray *peer_groups(int socket)
{
    socklen_t size = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) != 0 && errno != ERANGE)
        return NULL;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    g_array_set_size(groups, size / sizeof(gid_t));
    if (size && getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups->data, &size) != 0)
        return NULL;
    return g_steal_pointer(&groups);
}

static struct bufferevent *stream_of(HttpRequest *request)
{
    return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

static int socket_of(HttpRequest *request)
{
    return bufferevent_getfd(stream_of(request));
}

char *http_certified_name(HttpRequest *request)
{
    const SSL *session = bufferevent_openssl_get_ssl(stream_of(request));
    return session ? tls_certified_name(session) : NULL;
}

char *http_party(HttpRequest *request)
{
    return connections_name_party(socket_of(request));
}

bool http_peer(HttpRequest *request, HttpPeer *peer, GError **error)
{
    int socket = socket_of(request);
    struct ucred credentials;
    socklen_t size = sizeof credentials;
    GArray *groups = NULL;
    /* On TCP it would succeed too, with credentials that mean nothing. */
    if (is_unix(socket) && getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0)
        groups = peer_groups(socket);
    if (!groups)
        return error_set_errno(error, ERROR_FAILED, "cannot tell who is calling");
    *peer = (HttpPeer){credentials.pid, credentials.uid, credentials.gid, groups};
    return true;
}

const char *http_method(HttpRequest *request)
{
    return evhttp_request_get_command(request) == EVHTTP_REQ_GET ? "GET" : "POST";
}

const char *http_path(HttpRequest *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    return path ? path : "";
}

const char *http_header(HttpRequest *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

GStrv http_header_values(HttpRequest *request, const char *name)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (const struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first;
         header; header = header->next.tqe_next)
        if (g_ascii_strcasecmp(header->key, name) == 0)
            g_strv_builder_add(values, header->value);
    return g_strv_builder_end(values);
}

const char *http_bearer_token(HttpRequest *request)
{
    const char *header = http_header(request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return NULL;
    const char *token = header + strlen(BEARER);
    token += strspn(token, " ");
    return *token && g_str_is_ascii(token) ? token : NULL;
}

const char *http_query(HttpRequest *request)
{
    return evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
}

/* evhttp's own parser drops the whole query if one part has no '='. */
static GStrv split_query(HttpRequest *request)
{
    const char *query = http_query(request);
    return g_strsplit(query ? query : "", "&", -1);
}

char *http_parameter(HttpRequest *request, const char *name)
{
    g_auto(GStrv) parts = split_query(request);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) pair = g_strsplit(*part, "=", 2);
        if (pair[0] && g_ascii_strcasecmp(pair[0], name) == 0)
            return evhttp_uridecode(pair[1] ? pair[1] : "", true, NULL);
    }
    return NULL;
}

GPtrArray *http_parameter_names(HttpRequest *request)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = split_query(request);
    for (char **part = parts; *part; part++) {
        size_t length = strcspn(*part, "=");
        if (length)
            g_ptr_array_add(names, g_ascii_strdown(*part, (gssize)length));
    }
    return names;
}

const char *http_body_bytes(HttpRequest *request, size_t *length)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    *length = evbuffer_get_length(input);
    return (const char *)evbuffer_pullup(input, -1);
}

json_t *http_body(HttpRequest *request, GError **error)
{
    size_t length;
    const char *text = http_body_bytes(request, &length);
    if (!length)
        return json_object();
    json_error_t fault;
    g_autoptr(json_t) body = json_loadb(text, length, JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(body))
        return g_steal_pointer(&body);
    error_set(error, ERROR_INPUT, "the request's body must be a JSON object: %s",
              body ? "it is an array" : fault.text);
    return NULL;
}

/* It comes a few bytes at a time, which an evbuffer is slow to take. */
static int append_json(const char *piece, size_t length, void *text)
{
    g_string_append_len(text, piece, (gssize)length);
    return 0;
}

void http_set_header(HttpRequest *request, const char *name, const char *value)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_remove_header(headers, name);
    evhttp_add_header(headers, name, value);
}

static void add_headers(HttpRequest *request, int status, const char *type)
{
    static const char *const USUAL[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Accel-Buffering", "no"}, /* or nginx would hold back a stream */
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
        /* One request a connection: a client that sends ahead, or never reads, fills no queue. */
        {"Connection", "close"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL); i++)
        if (!evhttp_find_header(evhttp_request_get_output_headers(request), USUAL[i][0]))
            http_set_header(request, USUAL[i][0], USUAL[i][1]);
    if (type)
        http_set_header(request, "Content-Type", type);
    if (status == STATUS_UNIDENTIFIED)
        http_set_header(request, "WWW-Authenticate", "Bearer");
}

static void send_reply(HttpRequest *request, int status, const char *type)
{
    /* evhttp would leave it out for HTTP/1.0, which the relay speaks. */
    g_autofree char *length =
        g_strdup_printf("%zu", evbuffer_get_length(evhttp_request_get_output_buffer(request)));
    if (status != STATUS_NOT_MODIFIED)
        http_set_header(request, "Content-Length", length);
    add_headers(request, status, type);
    evhttp_send_reply(request, status, NULL, NULL);
}

void http_reply(HttpRequest *request, int status, const json_t *body)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(body, append_json, text, JSON_OUTPUT_FLAGS | JSON_COMPACT);
    g_string_append_c(text, '\n');
    evbuffer_add(evhttp_request_get_output_buffer(request), text->str, text->len);
    send_reply(request, status, "application/json");
}

void http_reply_bytes(HttpRequest *request, int status, const char *type, GBytes *body)
{
    size_t length;
    const void *bytes = g_bytes_get_data(body, &length);
    if (length)
        evbuffer_add(evhttp_request_get_output_buffer(request), bytes, length);
    send_reply(request, status, type);
}

bool http_client_has_gone(HttpRequest *request)
{
    return evhttp_request_get_connection(request) == NULL;
}

void http_start_pieces(HttpRequest *request, int status, const char *type)
{
    if (http_client_has_gone(request))
        return;
    add_headers(request, status, type);
    evhttp_send_reply_start(request, status, NULL);
    /* The client has no more to say, which would otherwise count as idling. */
    bufferevent_set_timeouts(stream_of(request), NULL,
                             &(struct timeval){.tv_sec = STALLED_READER_S});
}

static void on_sent(struct evhttp_connection *connection G_GNUC_UNUSED, void *context)
{
    const HttpSent *sent = context;
    sent->call(sent->context);
}

void http_send_piece(HttpRequest *request, GBytes *piece, HttpSent *sent)
{
    struct evbuffer *buffer = evbuffer_new();
    evbuffer_add(buffer, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    evhttp_send_reply_chunk_with_cb(request, buffer, on_sent, sent);
    evbuffer_free(buffer);
}

void http_end_pieces(HttpRequest *request)
{
    evhttp_send_reply_end(request);
}
