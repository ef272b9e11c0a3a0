#include "kubeauth/front.h"

#include <unistd.h>

#include "kubeauth/identity.h"
#include "kubeauth/kube_routes.h"
#include "kubeauth/rbac.h"
#include "kubeauth/signpost.h"
#include "kubeauth/watch_only.h"
#include "service/log.h"

#define BACKEND "kubernetes"

struct Front {
    struct event_base *loop;
    KubeClient *client;
    const ProxyOptions *proxy;
    bool only_watches;
    Api *on_socket;

    /* With --listen. */
    Listening *listening;
    Reviews *reviews;
    Api *on_network;
    Signpost *signpost;
};
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Front, front_destroy)

static void identify_operator(void *context, Call *call)
{
    const Front *front = context;
    bool known = http_peer(call->request, &call->peer, &call->error);
    if (known && (call->peer.uid == 0 || call->peer.uid == geteuid()))
        call->caller = (Caller){g_strdup(call->peer.uid ? "the service's user" : "root"),
                                .admin = true, .service = call->service};
    else if (known)
        error_set(&call->error, ERROR_DENIED,
                  "on Kubernetes this socket serves only root and the service's own user; use "
                  "'kubectl gpuaas'");
    if (call->caller.user && front->only_watches)
        call->caller.identity = watch_only_operator_identity(call->caller.user);
    api_resume(call);
}

static bool serve_socket(Front *front, StateDir *state, GError **error)
{
    int listener = state_dir_listen(state, error);
    if (listener < 0)
        return false;
    ApiBackend backend = {BACKEND,
                          identify_operator,
                          .routes = KUBE_ROUTES,
                          .context = front,
                          .admit = front->only_watches ? watch_only_admit : NULL,
                          .listening = front->listening};
    front->on_socket = api_create(front->loop, listener, NULL, &backend);
    g_autofree char *path = state_dir_socket_path(state);
    log_line("listening on %s", path);
    return true;
}

static void identify_user(void *context, Call *call)
{
    const Front *front = context;
    if (front->only_watches && !watch_only_check_credentials(call, &call->error))
        api_resume(call);
    else
        identity_establish(front->reviews, front->proxy, call);
}

static void recognise_user(void *context, Call *call, json_t *identity)
{
    const Front *front = context;
    if (front->only_watches && watch_only_recognise_operator(call, identity))
        api_resume(call);
    else
        identity_recognise(NULL, call, identity);
}

static void look_up_rights(void *context, Call *call)
{
    const Front *front = context;
    rbac_look_up(front->reviews, call);
}

static bool trust_proxy(const Front *front, GError **error)
{
    if (!front->proxy->ca_path)
        return true;
    return front->listening->tls
               ? tls_trust_clients(front->listening->tls, front->proxy->ca_path, error)
               : error_set(error, ERROR_INPUT,
                           "--proxy-ca needs TLS; give --tls-cert and --tls-key");
}

static bool serve_network(Front *front, const StateDir *state, const ListenOptions *options,
                          GError **error)
{
    static const char *const WAYS[] = {"proxy", "link", "cluster-token", NULL};
    const Listening *listening = front->listening =
        listening_open(front->loop, state, options, error);
    if (!listening)
        return false;
    if (!trust_proxy(front, error)) {
        close(listening->tcp.socket);
        return false;
    }
    front->reviews = reviews_create(front->client);
    ApiBackend backend = {
        .name = BACKEND,
        .identify = identify_user,
        .look_up_rights = look_up_rights,
        .routes = KUBE_ROUTES,
        .context = front,
        .admit = front->only_watches ? watch_only_admit : NULL,
        .listening = listening,
        .is_on_network = true,
        .recognise = recognise_user,
        .ways_to_sign_in = proxy_is_on(front->proxy) ? WAYS : WAYS + 1,
    };
    front->on_network = api_create(front->loop, listening->tcp.socket, listening->tls, &backend);
    listening_announce(listening);
    return true;
}

static bool check_options(const ListenOptions *options, const ProxyOptions *proxy, GError **error)
{
    return listening_check(options, false, error) && proxy_check(proxy, error) &&
           (!proxy_is_on(proxy) || listening_is_wanted(options, false) ||
            error_set(error, ERROR_INPUT, "a proxy needs a listener; add --listen ADDRESS:PORT"));
}

Front *front_create(struct event_base *loop, StateDir *state, KubeClient *client,
                    const ListenOptions *options, const ProxyOptions *proxy, bool only_watches,
                    GError **error)
{
    g_autoptr(Front) front = g_new(Front, 1);
    *front = (Front){loop, client, proxy, only_watches};
    bool ready =
        check_options(options, proxy, error) &&
        (!listening_is_wanted(options, false) || serve_network(front, state, options, error)) &&
        serve_socket(front, state, error);
    return ready ? g_steal_pointer(&front) : NULL;
}

void front_destroy(Front *front)
{
    if (!front)
        return;
    signpost_destroy(front->signpost);
    reviews_destroy(front->reviews);
    api_destroy(front->on_network);
    api_destroy(front->on_socket);
    listening_close(front->listening);
    g_free(front);
}

void front_attach(Front *front, Service *service)
{
    api_attach(front->on_socket, service);
    if (!front->on_network)
        return;
    api_attach(front->on_network, service);
    if (!front->only_watches)
        front->signpost = signpost_create(front->loop, front->client, &front->listening->tcp,
                                          front->listening->tls);
}
