/* Takes each request through the same steps: find its route, learn who is calling, act, wait until
 * that is durable, and answer. api/openapi.yaml describes the routes. */
#pragma once

#include "service/access.h"
#include "service/http.h"
#include "service/service.h"

typedef struct Api Api;

/* What goes with a call from the dashboard. */
typedef struct {
    bool is_browser; /* known by a session, or on a proxy's word */
    char *session;   /* its hash, or NULL */
    Millis expires_at;
    char *cluster_token; /* offered for a session, in place of the request's own credentials */
} Visit;

typedef struct {
    Service *service;
    const char *backend; /* its name */
    HttpRequest *request;
    HttpPeer peer; /* on a Unix socket */
    Caller caller;
    GError *error;          /* set by the backend: refuse the call */
    JobId job;              /* the one in the path; an action may set it */
    bool await_change;      /* set by an action: answer when that job changes, or after a while */
    int64_t awaited_record; /* the same, when the audit log has the record of this number */
    json_t *draft;          /* of an answer that takes several turns */
    const struct Listening *listening; /* NULL if the service has no port */
    Visit visit;
} Call;

/* `context` is the backend's. Either step is repeated if it meets rights that aren't known yet, so
 * an action checks them before it changes anything. An answer that gives neither a result nor an
 * error is called again in the next turn. */
typedef struct {
    const char *method;
    const char *path;                                       /* "{id}" stands for an id */
    bool (*act)(void *context, Call *call, GError **error); /* or NULL */
    json_t *(*answer)(void *context, Call *call, GError **error);
    const char *parameters; /* of its query, as "a, b"; NULL for none; or ROUTE_ANY_PARAMETERS */
} Route;

/* For callers that aren't ours, such as probes and proxies, which may add their own. */
#define ROUTE_ANY_PARAMETERS "*"

/* Each function ends in one api_resume(), now or later. */
typedef struct {
    const char *name;
    /* Fills in the call's caller, or its error. */
    void (*identify)(void *context, Call *call);
    /* Answers the questions in the caller's rights. NULL if callers have none. */
    void (*look_up_rights)(void *context, Call *call);
    const Route *routes; /* besides the common ones; ends with an empty route */
    void *context;
    /* May refuse a known caller before the action; it answers at once. Or NULL. */
    bool (*admit)(void *context, const Route *route, Call *call, GError **error);

    const struct Listening *listening; /* NULL if the service has no port */
    /* The rest is for the API that answers on that port, and so serves the dashboard. */
    bool is_on_network;
    /* Like `identify`, for one whose caller had this `identity` when they signed in. */
    void (*recognise)(void *context, Call *call, json_t *identity);
    const char *const *ways_to_sign_in; /* ends with NULL */
} ApiBackend;

/* Takes over `listener`, as http_create() does. Before destroying the API, destroy whatever might
 * still call api_resume(). */
Api *api_create(struct event_base *loop, int listener, const Tls *tls, const ApiBackend *backend);
void api_destroy(Api *api);

/* Until this, the API is alive but not ready. */
void api_attach(Api *api, Service *service);

void api_resume(Call *call);

/* For an answer that isn't JSON: `return api_answer_bytes(call, "text/csv", bytes);`. It takes over
 * `bytes`. `type` is a constant. */
json_t *api_answer_bytes(Call *call, const char *type, GBytes *bytes);

/* The same for one piece, not empty, of an answer that has no end. The route is asked for the next
 * once the client has taken this one and the call's `awaited_record` has come, or after a while. */
json_t *api_answer_piece(Call *call, const char *type, GBytes *bytes);
