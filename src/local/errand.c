#include "local/errand.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

enum {
    MOST_HELD_BYTES = 64 << 10,
    CHECK_EVERY_S = 1,
    STATUS_UNAVAILABLE = 503,
};

static const char *const PASSED_HEADERS[] = {
    "Accept-Language", "Authorization", "Content-Type", "Host",
    "If-None-Match",   "Last-Event-ID", "Origin",       "Sec-Fetch-Site",
};

typedef struct {
    HttpRequest *request;
    struct bufferevent *service;
    struct event *check;
    bool has_begun; /* the reply */
    bool is_sending;
    bool is_whole; /* the service has no more to say */
    HttpSent sent;
} Errand;

static void finish(Errand *errand)
{
    if (errand->has_begun) {
        http_end_pieces(errand->request);
    } else {
        g_autoptr(json_t) body =
            json_pack("{ss ss}", "error", "unavailable", "message", "the service did not answer");
        http_reply(errand->request, STATUS_UNAVAILABLE, body);
    }
    bufferevent_free(errand->service);
    event_free(errand->check);
    g_free(errand);
}

static void begin_reply(Errand *errand, struct evbuffer *answer)
{
    if (evbuffer_search(answer, "\r\n\r\n", strlen("\r\n\r\n"), NULL).pos < 0)
        return;
    g_autofree char *first = evbuffer_readln(answer, NULL, EVBUFFER_EOL_CRLF_STRICT);
    for (;;) {
        g_autofree char *line = evbuffer_readln(answer, NULL, EVBUFFER_EOL_CRLF_STRICT);
        char *colon = line ? strchr(line, ':') : NULL;
        if (!colon)
            break;
        *colon = '\0';
        http_set_header(errand->request, line, g_strchug(colon + 1));
    }
    errand->has_begun = true;
    http_start_pieces(errand->request, (int)strtol(first + strcspn(first, " "), NULL, 10), NULL);
}

/* One piece at a time, so that a client that stalls holds up the service and fills no memory. */
static void advance(Errand *errand)
{
    struct evbuffer *answer = bufferevent_get_input(errand->service);
    if (!errand->has_begun)
        begin_reply(errand, answer);
    size_t length = errand->has_begun ? evbuffer_get_length(answer) : 0;
    if (http_client_has_gone(errand->request) || (errand->is_whole && !length)) {
        finish(errand);
    } else if (length && !errand->is_sending) {
        g_autoptr(GBytes) piece = g_bytes_new(evbuffer_pullup(answer, -1), length);
        evbuffer_drain(answer, length);
        errand->is_sending = true;
        http_send_piece(errand->request, piece, &errand->sent);
    }
    /* With its buffer full, libevent would keep calling. */
    else if (length) {
        bufferevent_disable(errand->service, EV_READ);
    }
}

static void on_check(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *errand)
{
    advance(errand);
}

/* The reply can't be ended from within its own callback. */
static void on_sent(void *context)
{
    Errand *errand = context;
    errand->is_sending = false;
    if (!errand->is_whole)
        bufferevent_enable(errand->service, EV_READ);
    event_active(errand->check, EV_TIMEOUT, 0);
}

static void on_readable(struct bufferevent *service G_GNUC_UNUSED, void *errand)
{
    advance(errand);
}

static void on_event(struct bufferevent *service G_GNUC_UNUSED, short what, void *context)
{
    Errand *errand = context;
    errand->is_whole |= what != BEV_EVENT_CONNECTED;
    advance(errand);
}

static void write_header(struct evbuffer *output, const char *name, const char *value)
{
    g_autofree char *plain = g_strdup(value);
    for (char *letter = plain; *letter; letter++)
        if (!g_ascii_isprint(*letter))
            *letter = '?';
    evbuffer_add_printf(output, "%s: %s\r\n", name, plain);
}

/* In HTTP/1.0, whose answers come as they are and end with the connection. */
static void write_request(struct evbuffer *output, HttpRequest *request)
{
    const char *query = http_query(request);
    g_autofree char *target = g_strconcat(http_path(request), query ? "?" : NULL, query, NULL);
    g_autofree char *escaped =
        g_uri_escape_string(target, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "?%", FALSE);
    evbuffer_add_printf(output, "%s /%s HTTP/1.0\r\n", http_method(request),
                        escaped + strspn(escaped, "/"));
    for (size_t i = 0; i < G_N_ELEMENTS(PASSED_HEADERS); i++)
        if (http_header(request, PASSED_HEADERS[i]))
            write_header(output, PASSED_HEADERS[i], http_header(request, PASSED_HEADERS[i]));
    size_t length;
    const char *body = http_body_bytes(request, &length);
    evbuffer_add_printf(output, "Content-Length: %zu\r\n\r\n", length);
    if (length)
        evbuffer_add(output, body, length);
}

void errand_run(struct event_base *loop, const char *socket, HttpRequest *request)
{
    Errand *errand = g_new(Errand, 1);
    *errand = (Errand){
        .request = request,
        .service =
            bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS),
        .check = event_new(loop, -1, EV_PERSIST, on_check, errand),
        .sent = {on_sent, errand},
    };
    struct sockaddr_un address = {AF_UNIX};
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 +
                  g_strlcpy(address.sun_path + 1, socket, sizeof address.sun_path - 1);
    if (bufferevent_socket_connect(errand->service, (struct sockaddr *)&address, (int)size) != 0) {
        finish(errand);
        return;
    }
    write_request(bufferevent_get_output(errand->service), request);
    bufferevent_setcb(errand->service, on_readable, NULL, on_event, errand);
    bufferevent_setwatermark(errand->service, EV_READ, 0, MOST_HELD_BYTES);
    bufferevent_enable(errand->service, EV_READ);
    /* Nothing tells of a client that has gone. */
    event_add(errand->check, &(struct timeval){.tv_sec = CHECK_EVERY_S});
}
