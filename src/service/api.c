#include "service/api.h"

#include <string.h>

#include "base/quantity.h"
#include "service/clock.h"
#include "service/routes.h"

enum {
    STATUS_OK = 200,
    STATUS_UNAVAILABLE = 503,
    LONGEST_AWAIT_MS = 5000,
};

static const struct {
    int status;
    const char *name;
} ERRORS[] = {
    [ERROR_FAILED] = {500, "failed"},
    [ERROR_INPUT] = {400, "input"},
    [ERROR_DENIED] = {403, "denied"},
    [ERROR_NOT_FOUND] = {404, "not-found"},
};

struct Api {
    struct event_base *loop;
    Http *http;
    Service *service;
    Workers *workers;
    ApiBackend backend;
    GHashTable *exchanges; /* all that are unanswered */
    GHashTable *awaiting;  /* those that wait for a job to change */
};

typedef struct {
    Api *api;
    const Route *route;
    Call call;
    GError *error;
    struct event *patience;
} Exchange;

static void finish(Exchange *exchange, int status, const json_t *body)
{
    http_reply(exchange->call.request, status, body);
    g_hash_table_remove(exchange->api->exchanges, exchange);
    if (exchange->patience)
        event_free(exchange->patience);
    if (exchange->call.peer.groups)
        g_array_unref(exchange->call.peer.groups);
    access_clear_caller(&exchange->call.caller);
    g_clear_error(&exchange->error);
    g_free(exchange);
}

static void refuse_with(Exchange *exchange, int status, const char *name, const char *message)
{
    g_autoptr(json_t) body = json_pack("{ss so}", "error", name, "message", json_text(message));
    finish(exchange, status, body);
}

static void refuse(Exchange *exchange)
{
    ErrorCode code = error_code(exchange->error);
    refuse_with(exchange, ERRORS[code].status, ERRORS[code].name, exchange->error->message);
}

static void answer(void *context)
{
    Exchange *exchange = context;
    const GError *failure = service_failure(exchange->api->service);
    if (failure) {
        g_autofree char *message = g_strdup_printf(
            "the service cannot write its ledger, and stops; tell the admin: %s", failure->message);
        refuse_with(exchange, STATUS_UNAVAILABLE, "unavailable", message);
        return;
    }
    g_autoptr(json_t) body =
        exchange->route->answer(exchange->api->backend.context, &exchange->call, &exchange->error);
    if (body)
        finish(exchange, STATUS_OK, body);
    else
        refuse(exchange);
}

static void stop_awaiting(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Exchange *exchange = context;
    g_hash_table_remove(exchange->api->awaiting, exchange);
    service_settle(exchange->api->service, answer, exchange);
}

static void on_change(void *context, const Record *record)
{
    Api *api = context;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, api->awaiting);
    for (void *item; g_hash_table_iter_next(&iterator, &item, NULL);) {
        Exchange *exchange = item;
        if (exchange->call.job == record->id)
            clock_set_timer(exchange->patience, 0);
    }
}

static void act(void *context)
{
    Exchange *exchange = context;
    Api *api = exchange->api;
    if (!exchange->error && exchange->route->act)
        exchange->route->act(api->backend.context, &exchange->call, &exchange->error);
    if (exchange->error) {
        refuse(exchange);
    } else if (exchange->call.await_change) {
        exchange->patience = evtimer_new(api->loop, stop_awaiting, exchange);
        clock_set_timer(exchange->patience, clock_now() + LONGEST_AWAIT_MS);
        g_hash_table_add(api->awaiting, exchange);
    } else {
        service_settle(api->service, answer, exchange);
    }
}

static void identify(void *context)
{
    Exchange *exchange = context;
    exchange->api->backend.identify(&exchange->call.peer, &exchange->call.caller, &exchange->error);
}

static bool path_matches(const char *pattern, const char *path, JobId *job)
{
    const char *slot = strstr(pattern, "{id}");
    if (!slot)
        return g_str_equal(pattern, path);
    size_t before = (size_t)(slot - pattern);
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t digits = strspn(path + before, "0123456789");
    g_autofree char *id = g_strndup(path + before, digits);
    return g_str_equal(slot + strlen("{id}"), path + before + digits) &&
           quantity_parse_integer(id, 0, UNLIMITED, job, NULL);
}

static const Route *find_route(const Route *routes, Call *call)
{
    for (const Route *route = routes; route->method; route++)
        if (g_str_equal(route->method, http_method(call->request)) &&
            path_matches(route->path, http_path(call->request), &call->job))
            return route;
    return NULL;
}

static void on_request(void *context, HttpRequest *request)
{
    Api *api = context;
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){api, .call = {api->service, request, .job = NO_ID}};
    g_hash_table_add(api->exchanges, exchange);

    exchange->route = find_route(ROUTES_FOR_ANYONE, &exchange->call);
    if (exchange->route) {
        act(exchange);
        return;
    }
    exchange->route = find_route(ROUTES_FOR_USERS, &exchange->call);
    if (!exchange->route)
        exchange->route = find_route(api->backend.routes, &exchange->call);
    if (!exchange->route)
        error_set(&exchange->error, ERROR_NOT_FOUND, "there is no route %s %.200s",
                  http_method(request), http_path(request));
    if (exchange->route && http_peer(request, &exchange->call.peer, &exchange->error))
        workers_run(api->workers, identify, act, exchange);
    else
        refuse(exchange);
}

Api *api_create(struct event_base *loop, int listener, Service *service, Workers *workers,
                const ApiBackend *backend)
{
    Api *api = g_new(Api, 1);
    *api = (Api){
        .loop = loop,
        .http = http_create(loop, listener, on_request, api),
        .service = service,
        .workers = workers,
        .backend = *backend,
        .exchanges = g_hash_table_new(NULL, NULL),
        .awaiting = g_hash_table_new(NULL, NULL),
    };
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = api});
    return api;
}

void api_destroy(Api *api)
{
    if (!api)
        return;
    /* Only a reply frees a request whose client has gone. */
    g_autoptr(GList) unanswered = g_hash_table_get_keys(api->exchanges);
    for (GList *item = unanswered; item; item = item->next)
        refuse_with(item->data, STATUS_UNAVAILABLE, "unavailable", "the service is stopping");
    http_destroy(api->http);
    g_hash_table_unref(api->exchanges);
    g_hash_table_unref(api->awaiting);
    g_free(api);
}

bool api_read_number(const Call *call, const char *name, int64_t *value, GError **error)
{
    g_autofree char *text = http_parameter(call->request, name);
    if (!text || quantity_parse_integer(text, 0, UNLIMITED, value, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}
