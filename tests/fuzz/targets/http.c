/* A request to the API's port, with its path, query and headers, and then the API server's word on
 * its caller (fake_api_server.h). The relay of a server is given the same request, with the whole
 * input for the service's answer. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/fake_api_server.h"
#include "fuzz/fake_listener.h"
#include "fuzz/fuzz.h"
#include "fuzz/sample_service.h"
#include "kubeauth/identity.h"
#include "kubeauth/kube_routes.h"
#include "kubeauth/rbac.h"
#include "local/errand.h"
#include "service/listening.h"
#include "service/sign_in.h"

#define PROXY_SECRET "the-secret-of-the-proxy"
#define SESSION_TOKEN "gpuaas_ana"
#define ADMIN_HEADER "Fuzz-Admin"

enum {
    STATUS_FAILED = 500
};

static struct event_base *loop;
static Service *service;
static Api *api;
static Reviews *reviews;
static ProxyOptions proxy = {.groups_header = "X-Forwarded-Groups", .prefix = "sso:"};
static Listening listening = {.host_names = (char *[]){"gpus.example.org", NULL},
                              .dashboard_url = "https://gpus.example.org/",
                              .session_life = HOUR_MS};
static struct bufferevent *line_to_service;

/* Or callers would be put off for having had their share of it. */
STAND_IN_FOR(g_get_monotonic_time);
gint64 fake_g_get_monotonic_time(void)
{
    return G_TIME_SPAN_DAY;
}

STAND_IN_FOR(bufferevent_socket_connect);
int fake_bufferevent_socket_connect(struct bufferevent *line,
                                    G_GNUC_UNUSED const struct sockaddr *address,
                                    G_GNUC_UNUSED int size)
{
    line_to_service = line;
    return 0;
}

/* The header is a short way to the routes, in place of a Unix socket's word. */
static void identify(G_GNUC_UNUSED void *context, Call *call)
{
    if (!http_header(call->request, ADMIN_HEADER)) {
        identity_establish(reviews, &proxy, call);
        return;
    }
    call->caller = (Caller){g_strdup("root"), .admin = true, .service = service,
                            .identity = json_pack("{ss}", "user", "root")};
    api_resume(call);
}

static void look_up_rights(G_GNUC_UNUSED void *context, Call *call)
{
    rbac_look_up(reviews, call);
}

/* So that no input leaves anything to the next. The target `requests` has the other bodies. */
static bool admit(G_GNUC_UNUSED void *context, const Route *route, G_GNUC_UNUSED Call *call,
                  GError **error)
{
    return g_str_equal(route->method, "GET") || g_str_has_prefix(route->path, SIGN_IN_PATH) ||
           g_str_has_suffix(route->path, "/diff") ||
           error_set(error, ERROR_DENIED, "this would change the service");
}

static void stop(void)
{
    api_destroy(api);
    service_destroy(service);
    event_base_free(loop);
}

static void start(void)
{
    loop = event_base_new();
    proxy.secret_path = fuzz_file("secret", PROXY_SECRET, strlen(PROXY_SECRET));
    g_autofree char *ledger = g_build_filename(fuzz_folder(), "ledger.db", NULL);
    service = sample_service_create(loop, ledger, NULL);
    sample_service_add_jobs(service, loop);
    ApiBackend backend = {.name = "kubernetes",
                          .identify = identify,
                          .look_up_rights = look_up_rights,
                          .routes = KUBE_ROUTES,
                          .admit = admit,
                          .listening = &listening,
                          .is_on_network = true,
                          .recognise = identity_recognise};
    api = api_create(loop, NO_SOCKET, NULL, &backend);
    api_attach(api, service);
    atexit(stop);
}

static Logins *open_logins(void)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, SESSION_TOKEN, -1);
    g_autoptr(json_t) sessions = json_pack("[{ss ss s{ss} sI}]", "sha256", hash, "user", "ana",
                                           "identity", "user", "ana", "expires_at_ms", NEVER - 1);
    g_autofree char *text = json_dumps(sessions, 0);
    return logins_open(fuzz_file("sessions.json", text, strlen(text)));
}

/* A request that waits for news is answered during a later input. */
static void try_api(HttpRequest *request)
{
    g_autoptr(KubeClient) client = fake_api_server_create_client(loop);
    reviews = reviews_create(client);
    listening.logins = open_logins();
    fake_listener_hand_over(request);
    event_base_loop(loop, EVLOOP_NONBLOCK);
    g_assert_cmpint(fake_listener_status(), !=, STATUS_FAILED);
    reviews_destroy(reviews);
    logins_close(listening.logins);
}

/* Nothing that a caller sends can end a line of what the relay asks, or add one. */
static void check_head(struct evbuffer *request)
{
    for (;;) {
        size_t length = 0;
        g_autofree char *line = evbuffer_readln(request, &length, EVBUFFER_EOL_CRLF_STRICT);
        g_assert(line);
        if (!length)
            break;
        for (size_t i = 0; i < length; i++)
            g_assert(g_ascii_isprint(line[i]));
    }
}

static void try_relay(HttpRequest *request, const char *bytes, size_t size)
{
    errand_run(loop, "unused", request);
    evbuffer_unfreeze(bufferevent_get_output(line_to_service), true);
    check_head(bufferevent_get_output(line_to_service));
    evbuffer_unfreeze(bufferevent_get_input(line_to_service), false);
    evbuffer_add(bufferevent_get_input(line_to_service), bytes, size);
    bufferevent_event_cb on_event = NULL;
    void *errand = NULL;
    bufferevent_getcb(line_to_service, NULL, NULL, &on_event, &errand);
    on_event(line_to_service, BEV_EVENT_EOF, errand);
}

void fuzz_target(const char *bytes, size_t size)
{
    if (!service)
        start();
    g_autofree char *text = fake_api_server_load(bytes);
    HttpRequest *request = fake_listener_make_request(text);
    if (!request)
        return;
    try_relay(request, bytes, size);
    try_api(fake_listener_make_request(text));
}
