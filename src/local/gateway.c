#include "local/gateway.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "local/relay.h"
#include "service/outpost.h"

struct Gateway {
    const Listening *listening;
    struct sockaddr_un inner;
    Api *api;
    Outpost *relay;
};

/* Whoever holds the other end of the socket, that says nothing of the caller. */
static void identify_nobody(void *context G_GNUC_UNUSED, Call *call)
{
    error_set(&call->error, ERROR_UNIDENTIFIED,
              "sign in with the link that 'gpuaas web' prints on the server");
    api_resume(call);
}

/* Given no name, the kernel picks an abstract one, which needs no right to the state folder. */
static int listen_within(struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){AF_UNIX};
    int inner = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (inner >= 0 && bind(inner, (struct sockaddr *)address, sizeof address->sun_family) == 0 &&
        listen(inner, SOMAXCONN) == 0 &&
        getsockname(inner, (struct sockaddr *)address, &(socklen_t){sizeof *address}) == 0)
        return inner;
    error_set_errno(error, ERROR_FAILED, "cannot create a socket for --listen");
    if (inner >= 0)
        close(inner);
    return -1;
}

static void give_orders(void *context)
{
    Gateway *gateway = context;
    const Tls *tls = gateway->listening->tls;
    g_autoptr(json_t) orders =
        json_pack("{ss so so}", "socket", gateway->inner.sun_path + 1, "certificate",
                  json_text(tls ? tls_certificate_path(tls) : NULL), "key",
                  json_text(tls ? tls_key_path(tls) : NULL));
    outpost_send(gateway->relay, orders);
}

/* The relay can no longer read the files, so another takes its place. New connections wait. */
static void replace_relay(void *context)
{
    Gateway *gateway = context;
    outpost_restart(gateway->relay);
}

Gateway *gateway_create(struct event_base *loop, Service *service, const ApiBackend *backend,
                        GError **error)
{
    static const char *const WAYS[] = {"link", NULL};
    const Listening *listening = backend->listening;
    g_autofree Gateway *gateway = g_new0(Gateway, 1);
    gateway->listening = listening;
    int inner = listen_within(&gateway->inner, error);
    if (inner < 0) {
        close(listening->tcp.socket);
        return NULL;
    }
    ApiBackend relayed = *backend;
    relayed.identify = identify_nobody;
    relayed.is_on_network = true;
    relayed.ways_to_sign_in = WAYS;
    gateway->api = api_create(loop, inner, NULL, &relayed);
    api_attach(gateway->api, service);
    gateway->relay = outpost_create(
        loop, (OutpostSpec){RELAY_COMMAND, listening->tcp.socket, give_orders, NULL, gateway});
    if (listening->tls)
        tls_on_renewal(listening->tls, replace_relay, gateway);
    return g_steal_pointer(&gateway);
}

void gateway_destroy(Gateway *gateway)
{
    if (!gateway)
        return;
    outpost_destroy(gateway->relay);
    api_destroy(gateway->api);
    close(gateway->listening->tcp.socket);
    g_free(gateway);
}
