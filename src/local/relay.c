#include "local/relay.h"

#include <unistd.h>

#include "local/errand.h"
#include "service/outpost.h"

typedef struct {
    struct event_base *loop;
    const char *socket;
} Relay;

static void on_request(void *context, HttpRequest *request)
{
    const Relay *relay = context;
    errand_run(relay->loop, relay->socket, request);
}

static void on_service_gone(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *loop)
{
    event_base_loopbreak(loop);
}

/* The process ends with this, and what it holds goes with it. */
bool relay_run(GError **error)
{
    if (!outpost_join(error))
        return false;
    g_autoptr(json_t) orders = outpost_receive();
    Relay relay = {.socket = json_string_value(json_object_get(orders, "socket"))};
    const char *certificate = json_string_value(json_object_get(orders, "certificate"));
    const char *key = json_string_value(json_object_get(orders, "key"));
    if (!relay.socket)
        return true;
    struct event_base *loop = relay.loop = event_base_new();
    /* The key may be for root alone. */
    Tls *tls = certificate ? tls_create(loop, certificate, key, error) : NULL;
    if ((certificate && !tls) || !outpost_drop_privilege(error))
        return false;
    if (tls)
        tls_stop_following(tls);
    http_create(loop, OUTPOST_PASSED_FD, tls, on_request, &relay);
    event_base_once(loop, STDIN_FILENO, EV_READ, on_service_gone, loop, NULL);
    event_base_dispatch(loop);
    /* At once, since the next service may already want the port. */
    close(OUTPOST_PASSED_FD);
    return true;
}
