#include "local/relay.h"

#include <curl/curl.h>
#include <unistd.h>

#include "service/http.h"
#include "service/outpost.h"
#include "service/workers.h"

enum {
    TIMEOUT_S = 30,
    MOST_ERRANDS = 256,
    STATUS_NOT_FOUND = 404,
    STATUS_UNAVAILABLE = 503,
};

typedef struct {
    const char *socket;
    Workers *workers;
    int errands;
} Relay;

typedef struct {
    Relay *relay;
    HttpRequest *request;
    char *url;
    long status;
    char *type; /* NULL if there was no answer */
    GString *body;
} Errand;

static size_t collect(char *bytes, size_t size, size_t count, void *body)
{
    g_string_append_len(body, bytes, (gssize)(size * count));
    return size * count;
}

static void ask_service(void *context)
{
    Errand *errand = context;
    CURL *handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_ABSTRACT_UNIX_SOCKET, errand->relay->socket);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_URL, errand->url);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, errand->body);
    const char *type = NULL;
    if (curl_easy_perform(handle) == CURLE_OK)
        curl_easy_getinfo(handle, CURLINFO_CONTENT_TYPE, &type);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &errand->status);
    errand->type = g_strdup(type);
    curl_easy_cleanup(handle);
}

static void refuse(HttpRequest *request, int status, const char *name, const char *message)
{
    g_autoptr(json_t) body = json_pack("{ss ss}", "error", name, "message", message);
    http_reply(request, status, body);
}

static void pass_back(void *context)
{
    g_autofree Errand *errand = context;
    g_autoptr(GBytes) body = g_string_free_to_bytes(errand->body);
    if (errand->type)
        http_reply_bytes(errand->request, (int)errand->status, errand->type, body);
    else
        refuse(errand->request, STATUS_UNAVAILABLE, "unavailable", "the service did not answer");
    errand->relay->errands--;
    g_free(errand->type);
    g_free(errand->url);
}

static void on_request(void *context, HttpRequest *request)
{
    Relay *relay = context;
    if (!g_str_equal(http_method(request), "GET") || *http_path(request) != '/') {
        refuse(request, STATUS_NOT_FOUND, "not-found", "there is no such route on the network");
    } else if (relay->errands >= MOST_ERRANDS) {
        refuse(request, STATUS_UNAVAILABLE, "unavailable", "too many requests; try again soon");
    } else {
        Errand *errand = g_new(Errand, 1);
        *errand =
            (Errand){relay, request, g_strconcat("http://localhost", http_path(request), NULL),
                     .body = g_string_new(NULL)};
        relay->errands++;
        workers_run(relay->workers, ask_service, pass_back, errand);
    }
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
    Relay relay = {json_string_value(json_object_get(orders, "socket"))};
    const char *certificate = json_string_value(json_object_get(orders, "certificate"));
    const char *key = json_string_value(json_object_get(orders, "key"));
    if (!relay.socket)
        return true;
    struct event_base *loop = event_base_new();
    /* The key may be for root alone. */
    Tls *tls = certificate ? tls_create(loop, certificate, key, error) : NULL;
    if ((certificate && !tls) || !outpost_drop_privilege(error))
        return false;
    if (tls)
        tls_stop_following(tls);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    relay.workers = workers_create(loop, error);
    if (!relay.workers)
        return false;
    http_create(loop, OUTPOST_PASSED_FD, tls, on_request, &relay);
    event_base_once(loop, STDIN_FILENO, EV_READ, on_service_gone, loop, NULL);
    event_base_dispatch(loop);
    return true;
}
