#include "service/api.h"

#include "ledger/audit.h"
#include "service/address.h"
#include "service/allowance.h"
#include "service/browser_guard.h"
#include "service/clock.h"
#include "service/dashboard.h"
#include "service/estimates.h"
#include "service/routes.h"
#include "service/sign_in.h"

enum {
    STATUS_OK = 200,
    LONGEST_AWAIT_MS = 5000,
    /* On the network a stream ends before its connection would be cut, and its client proves its
     * rights again. */
    LONGEST_TRUST_MS = 50000,
    MOST_STREAMS_OF_USER = 16, /* on the network */
    /* The answers to one caller earn this part of the time that passes, and can save up so much. */
    ONE_PART_IN = 4,
    MOST_SAVED_US = 500000,
    PUT_OFF_MS = 100,
};

static const struct {
    int status;
    const char *name;
} ERRORS[] = {
    [ERROR_FAILED] = {500, "failed"},
    [ERROR_INPUT] = {400, "input"},
    [ERROR_DENIED] = {403, "denied"},
    [ERROR_NOT_FOUND] = {404, "not-found"},
    [ERROR_UNIDENTIFIED] = {401, "unidentified"},
    [ERROR_UNAVAILABLE] = {503, "unavailable"},
};

struct Api {
    struct event_base *loop;
    Http *http;
    Service *service; /* NULL until it is attached */
    ApiBackend backend;
    GHashTable *exchanges; /* all that are unanswered */
    GHashTable *awaiting;  /* those that wait for a job to change, or for the audit log */
    Allowance work_us;
};

typedef struct {
    Call call; /* first, for api_resume() */
    Api *api;
    const Route *route;
    char *party;
    void (*next_step)(void *exchange); /* once the backend has resumed it */
    struct event *patience;
    GBytes *bytes; /* the answer, if it isn't JSON */
    const char *type;
    bool is_piece;         /* those bytes */
    Millis streamed_since; /* or 0 */
    bool is_sending;
    HttpSent sent;
} Exchange;

static void finish(Exchange *exchange, int status, const json_t *body)
{
    Call *call = &exchange->call;
    if (exchange->streamed_since)
        http_end_pieces(call->request);
    else if (json_is_null(body) && exchange->bytes)
        http_reply_bytes(call->request, status, exchange->type, exchange->bytes);
    else
        http_reply(call->request, status, body);
    g_bytes_unref(exchange->bytes);
    g_hash_table_remove(exchange->api->exchanges, exchange);
    g_hash_table_remove(exchange->api->awaiting, exchange);
    if (exchange->patience)
        event_free(exchange->patience);
    if (call->peer.groups)
        g_array_unref(call->peer.groups);
    access_clear_caller(&call->caller);
    g_clear_error(&call->error);
    json_decref(call->draft);
    sign_in_clear(&call->visit);
    g_free(exchange->party);
    g_free(exchange);
}

static void refuse_with(Exchange *exchange, ErrorCode code, const char *message)
{
    g_autoptr(json_t) body =
        json_pack("{ss so}", "error", ERRORS[code].name, "message", json_text(message));
    const char *const *ways = exchange->api->backend.ways_to_sign_in;
    if (code == ERROR_UNIDENTIFIED && ways) {
        json_t *list = json_array();
        for (; *ways; ways++)
            json_array_append_new(list, json_string(*ways));
        json_object_set_new(body, "ways", list);
    }
    finish(exchange, ERRORS[code].status, body);
}

static void refuse(Exchange *exchange)
{
    refuse_with(exchange, error_code(exchange->call.error), exchange->call.error->message);
}

void api_resume(Call *call)
{
    Exchange *exchange = (Exchange *)call;
    if (call->error)
        refuse(exchange);
    else
        exchange->next_step(exchange);
}

json_t *api_answer_bytes(Call *call, const char *type, GBytes *bytes)
{
    Exchange *exchange = (Exchange *)call;
    g_bytes_unref(exchange->bytes);
    exchange->bytes = bytes;
    exchange->type = type;
    return json_null();
}

json_t *api_answer_piece(Call *call, const char *type, GBytes *bytes)
{
    ((Exchange *)call)->is_piece = true;
    return api_answer_bytes(call, type, bytes);
}

/* What a step has made of rights that it didn't know is void. */
static void look_up_rights(Exchange *exchange, void (*repeat)(void *exchange))
{
    g_clear_error(&exchange->call.error);
    exchange->next_step = repeat;
    exchange->api->backend.look_up_rights(exchange->api->backend.context, &exchange->call);
}

static void answer_when_durable(void *exchange);
static void send_piece(Exchange *exchange);

static void put_off(Exchange *exchange, Millis delay);

static void answer_now(Exchange *exchange)
{
    Call *call = &exchange->call;
    const GError *failure = service_failure(call->service);
    if (failure) {
        g_autofree char *message = g_strdup_printf(
            "the service cannot write its ledger, and stops; tell the admin: %s", failure->message);
        refuse_with(exchange, ERROR_UNAVAILABLE, message);
        return;
    }
    if (sign_in_has_lapsed(call)) {
        refuse_with(exchange, ERROR_UNIDENTIFIED, SIGN_IN_AGAIN);
        return;
    }
    g_autoptr(json_t) body =
        exchange->route->answer(exchange->api->backend.context, call, &call->error);
    if (access_is_in_doubt(&call->caller))
        look_up_rights(exchange, answer_when_durable);
    else if (body && exchange->is_piece)
        send_piece(exchange);
    else if (body)
        finish(exchange, STATUS_OK, body);
    else if (call->error)
        refuse(exchange);
    else
        estimates_await(call->service, answer_when_durable, exchange);
}

/* A caller who has had their share of the loop waits, so that the others and the jobs don't. */
static void answer(void *context)
{
    Exchange *exchange = context;
    const Caller *caller = &exchange->call.caller;
    Allowance *work_us = &exchange->api->work_us;
    g_autofree char *payer = g_strdup(caller->user ? caller->user : exchange->party);
    if (!caller->admin && allowance_left(work_us, payer) <= 0) {
        put_off(exchange, PUT_OFF_MS);
        return;
    }
    int64_t began_us = g_get_monotonic_time();
    answer_now(exchange);
    allowance_charge(work_us, payer, g_get_monotonic_time() - began_us);
}

static void answer_when_durable(void *exchange)
{
    service_settle(((Exchange *)exchange)->call.service, answer, exchange);
}

static void stop_awaiting(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Exchange *exchange = context;
    bool is_stale = exchange->streamed_since && exchange->api->backend.is_on_network &&
                    clock_now() - exchange->streamed_since > LONGEST_TRUST_MS;
    if (exchange->streamed_since && (is_stale || http_client_has_gone(exchange->call.request))) {
        finish(exchange, STATUS_OK, NULL);
    } else if (exchange->is_sending) {
        clock_set_timer(exchange->patience, clock_now() + LONGEST_AWAIT_MS);
    } else {
        g_hash_table_remove(exchange->api->awaiting, exchange);
        answer_when_durable(exchange);
    }
}

static void wake_if_record_came(void *item, void *value G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    Exchange *exchange = item;
    const Call *call = &exchange->call;
    if (call->awaited_record && !exchange->is_sending &&
        call->awaited_record <= audit_last(service_ledger(call->service)))
        clock_set_timer(exchange->patience, 0);
}

static void put_off(Exchange *exchange, Millis delay)
{
    if (!exchange->patience)
        exchange->patience = evtimer_new(exchange->api->loop, stop_awaiting, exchange);
    clock_set_timer(exchange->patience, clock_now() + delay);
}

static void start_awaiting(Exchange *exchange)
{
    put_off(exchange, LONGEST_AWAIT_MS);
    g_hash_table_add(exchange->api->awaiting, exchange);
    wake_if_record_came(exchange, NULL, NULL);
}

static void on_piece_sent(void *context)
{
    Exchange *exchange = context;
    if (!exchange->is_sending)
        return;
    exchange->is_sending = false;
    wake_if_record_came(exchange, NULL, NULL);
}

/* Streams get half of the connections, so that there is always room for other calls. */
static bool check_room_for_stream(const Exchange *exchange, GError **error)
{
    unsigned all = 0;
    unsigned own = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, exchange->api->exchanges);
    for (void *item; g_hash_table_iter_next(&iterator, &item, NULL);) {
        const Exchange *other = item;
        if (other->streamed_since && !http_client_has_gone(other->call.request)) {
            all++;
            own += g_strcmp0(other->call.caller.user, exchange->call.caller.user) == 0;
        }
    }
    if (own >= MOST_STREAMS_OF_USER)
        return error_set(error, ERROR_UNAVAILABLE,
                         "you have %u event streams open, which is the most; close some tabs", own);
    return all < http_most_connections(exchange->api->http) / 2 ||
           error_set(error, ERROR_UNAVAILABLE,
                     "%u event streams are open, which is the most; try again soon", all);
}

/* The next isn't made until this one has left, so a reader that stalls costs one piece. */
static void send_piece(Exchange *exchange)
{
    if (!exchange->streamed_since) {
        if (exchange->api->backend.is_on_network &&
            !check_room_for_stream(exchange, &exchange->call.error)) {
            refuse(exchange);
            return;
        }
        exchange->streamed_since = clock_now();
        http_start_pieces(exchange->call.request, STATUS_OK, exchange->type);
    }
    exchange->is_sending = true;
    exchange->sent = (HttpSent){on_piece_sent, exchange};
    start_awaiting(exchange);
    http_send_piece(exchange->call.request, exchange->bytes, &exchange->sent);
}

static void on_records(void *api)
{
    g_hash_table_foreach(((Api *)api)->awaiting, wake_if_record_came, NULL);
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
    if (address_check_parameters(exchange->route, &exchange->call, &exchange->call.error) &&
        exchange->route->act)
        exchange->route->act(api->backend.context, &exchange->call, &exchange->call.error);
    if (access_is_in_doubt(&exchange->call.caller)) {
        look_up_rights(exchange, act);
    } else if (exchange->call.error) {
        refuse(exchange);
    } else if (exchange->call.await_change || exchange->call.awaited_record) {
        start_awaiting(exchange);
    } else {
        answer_when_durable(exchange);
    }
}

static void act_if_admitted(void *context)
{
    Exchange *exchange = context;
    const ApiBackend *backend = &exchange->api->backend;
    Call *call = &exchange->call;
    if (sign_in_admit(exchange->route, call, &call->error) &&
        (!backend->admit || backend->admit(backend->context, exchange->route, call, &call->error)))
        act(exchange);
    else
        refuse(exchange);
}

static void answer_while_starting(Exchange *exchange)
{
    if (!g_str_equal(http_path(exchange->call.request), ROUTES_LIVENESS_PATH)) {
        refuse_with(exchange, ERROR_UNAVAILABLE,
                    "the service is starting, or standing by for another instance; try again soon");
        return;
    }
    g_autoptr(json_t) body = routes_show_health(NULL, &exchange->call, NULL);
    finish(exchange, STATUS_OK, body);
}

static void start_for_user(Exchange *exchange)
{
    const ApiBackend *backend = &exchange->api->backend;
    Call *call = &exchange->call;
    exchange->route = address_find_route(ROUTES_FOR_USERS, call);
    if (!exchange->route)
        exchange->route = address_find_route(backend->routes, call);
    if (exchange->route) {
        exchange->next_step = act_if_admitted;
        sign_in_identify(backend, exchange->route, call);
        return;
    }
    error_set(&call->error, ERROR_NOT_FOUND, "there is no route %s %.200s",
              http_method(call->request), http_path(call->request));
    refuse(exchange);
}

static void on_request(void *context, HttpRequest *request)
{
    Api *api = context;
    const Listening *listening = api->backend.listening;
    const EmbeddedFile *file = api->backend.is_on_network ? dashboard_find(request) : NULL;
    GError *error = NULL;
    if (file && browser_guard_check_host(listening, request, &error)) {
        dashboard_send(request, file);
        return;
    }
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){{api->service, api->backend.name, request, .error = error, .job = NO_ID,
                            .listening = listening},
                           api};
    exchange->party = http_party(request);
    g_hash_table_add(api->exchanges, exchange);
    exchange->route = address_find_route(ROUTES_FOR_ANYONE, &exchange->call);
    if (exchange->route && api->backend.is_on_network)
        browser_guard_check_probe(listening, request, &exchange->call.error);
    if (exchange->call.error)
        refuse(exchange);
    else if (!api->service)
        answer_while_starting(exchange);
    else if (exchange->route)
        act(exchange);
    else
        start_for_user(exchange);
}

Api *api_create(struct event_base *loop, int listener, const Tls *tls, const ApiBackend *backend)
{
    Api *api = g_new(Api, 1);
    *api = (Api){
        .loop = loop,
        .http = http_create(loop, listener, tls, on_request, api),
        .backend = *backend,
        .exchanges = g_hash_table_new(NULL, NULL),
        .awaiting = g_hash_table_new(NULL, NULL),
        .work_us = {ONE_PART_IN, MOST_SAVED_US},
    };
    return api;
}

void api_attach(Api *api, Service *service)
{
    api->service = service;
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = api});
    audit_listen(service_ledger(service), on_records, api);
}

void api_destroy(Api *api)
{
    if (!api)
        return;
    if (api->service)
        audit_stop_listening(service_ledger(api->service), on_records, api);
    /* Only a reply frees a request whose client has gone. */
    g_autoptr(GList) unanswered = g_hash_table_get_keys(api->exchanges);
    for (GList *item = unanswered; item; item = item->next)
        refuse_with(item->data, ERROR_UNAVAILABLE, "the service is stopping");
    http_destroy(api->http);
    g_hash_table_unref(api->exchanges);
    g_hash_table_unref(api->awaiting);
    allowance_clear(&api->work_us);
    g_free(api);
}
