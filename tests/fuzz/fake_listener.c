#include "fuzz/fake_listener.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/http_struct.h>
#include <string.h>

#include "fuzz/fuzz.h"

static void (*handler)(HttpRequest *request, void *context);
static void *handler_context;
static const HttpRequest *awaited;
static int awaited_status;

HttpRequest *fake_listener_make_request(const char *text)
{
    const char *gap = strstr(text, "\n\n");
    g_autofree char *head = g_strndup(text, gap ? (size_t)(gap - text) : strlen(text));
    g_auto(GStrv) lines = g_strsplit(head, "\n", -1);
    const char *space = *lines ? strchr(*lines, ' ') : NULL;
    struct evhttp_uri *target =
        space ? evhttp_uri_parse_with_flags(space + 1, EVHTTP_URI_NONCONFORMANT) : NULL;
    if (!target)
        return NULL;
    HttpRequest *request = evhttp_request_new(NULL, NULL);
    request->type = g_str_has_prefix(text, "GET") ? EVHTTP_REQ_GET : EVHTTP_REQ_POST;
    request->uri_elems = target;
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 2);
        if (parts[0] && parts[1])
            evhttp_add_header(request->input_headers, parts[0], g_strstrip(parts[1]));
    }
    if (gap)
        evbuffer_add(request->input_buffer, gap + 2, strlen(gap + 2));
    return request;
}

void fake_listener_hand_over(HttpRequest *request)
{
    awaited = request;
    awaited_status = 0;
    handler(request, handler_context);
}

int fake_listener_status(void)
{
    return awaited_status;
}

STAND_IN_FOR(evhttp_set_gencb);
void fake_evhttp_set_gencb(G_GNUC_UNUSED struct evhttp *server,
                           void (*callback)(HttpRequest *, void *), void *context)
{
    handler = callback;
    handler_context = context;
}

STAND_IN_FOR(evhttp_connection_get_bufferevent);
struct bufferevent *
fake_evhttp_connection_get_bufferevent(G_GNUC_UNUSED struct evhttp_connection *connection)
{
    static struct bufferevent *stream;
    if (!stream)
        stream = bufferevent_socket_new(event_base_new(), NO_SOCKET, 0);
    return stream;
}

STAND_IN_FOR(evhttp_send_reply);
void fake_evhttp_send_reply(HttpRequest *request, int status, const char *reason,
                            struct evbuffer *body)
{
    const char *type = evhttp_find_header(request->output_headers, "Content-Type");
    if (g_strcmp0(type, "application/json") == 0) {
        size_t size = evbuffer_get_length(request->output_buffer);
        const char *text = (const char *)evbuffer_pullup(request->output_buffer, -1);
        g_autoptr(json_t) json = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
        g_assert(json &&
                 (status == HTTP_OK || json_string_length(json_object_get(json, "message"))));
    }
    if (request == awaited)
        awaited_status = status;
    real_evhttp_send_reply(request, status, reason, body);
}
