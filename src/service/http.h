/* The HTTP server on one listener. Nothing else knows that it is evhttp. */
#pragma once

#include <event2/event.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/json.h"
#include "service/tls.h"

typedef struct Http Http;
typedef struct evhttp_request HttpRequest;

/* What the kernel says of the process that connected. */
typedef struct {
    pid_t pid; /* 0 if it is outside the service's pid namespace */
    uid_t uid;
    gid_t gid;
    GArray *groups; /* of gid_t */
} HttpPeer;

typedef struct {
    void (*call)(void *context);
    void *context;
} HttpSent;

/* Each request must get exactly one reply, now or later, even if its client has gone. */
typedef void (*HttpHandler)(void *context, HttpRequest *request);

/* Takes over `listener`, a non-blocking Unix or TCP socket that is listening. `tls` may be NULL. */
Http *http_create(struct event_base *loop, int listener, const Tls *tls, HttpHandler handler,
                  void *context);
void http_destroy(Http *http);

/* In place of the usual limit on a request's body. */
void http_set_most_body_bytes(Http *http, size_t bytes);

/* That one user or host can have open. */
unsigned http_most_connections(const Http *http);

/* Only on a Unix socket, and during the handler, while the client is surely there. The caller
 * frees `groups`. */
bool http_peer(HttpRequest *request, HttpPeer *peer, GError **error);
/* A name for the Unix user or the host that has connected; also only during the handler. The
 * caller frees it. */
char *http_party(HttpRequest *request);
/* As tls_certified_name(); also only during the handler. */
char *http_certified_name(HttpRequest *request);

const char *http_method(HttpRequest *request);
const char *http_path(HttpRequest *request);
/* NULL if there is none. */
const char *http_header(HttpRequest *request, const char *name);
/* Of every header with this name. The caller frees them. */
GStrv http_header_values(HttpRequest *request, const char *name);
/* NULL if there is none. */
const char *http_bearer_token(HttpRequest *request);
/* As it came, or NULL. */
const char *http_query(HttpRequest *request);
/* A parameter of the query, which is "" if it has no value; or NULL. The caller frees it. */
char *http_parameter(HttpRequest *request, const char *name);
/* In lower case, and in the order given. The caller frees the array. */
GPtrArray *http_parameter_names(HttpRequest *request);
/* The body as a JSON object; an empty body counts as an empty object. */
json_t *http_body(HttpRequest *request, GError **error);
const char *http_body_bytes(HttpRequest *request, size_t *length);

/* Of the reply, in place of the usual one. */
void http_set_header(HttpRequest *request, const char *name, const char *value);

void http_reply(HttpRequest *request, int status, const json_t *body);
/* `type` is such as "text/csv; charset=utf-8". */
void http_reply_bytes(HttpRequest *request, int status, const char *type, GBytes *body);

/* A reply in pieces: start it, send one piece at a time, and end it even if the client has gone.
 * `sent` is called once the kernel has taken the piece, and never if the client stops reading: it
 * is then cut off. `type` is NULL if that header has been set. */
void http_start_pieces(HttpRequest *request, int status, const char *type);
void http_send_piece(HttpRequest *request, GBytes *piece, HttpSent *sent);
void http_end_pieces(HttpRequest *request);
bool http_client_has_gone(HttpRequest *request);
