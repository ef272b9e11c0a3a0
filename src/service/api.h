/* Takes each request through the same steps: find its route, learn who is calling, act, wait until
 * that is durable, and answer. docs/api.md describes the routes. */
#pragma once

#include "service/access.h"
#include "service/http.h"
#include "service/service.h"
#include "service/workers.h"

typedef struct Api Api;

typedef struct {
    Service *service;
    HttpRequest *request;
    HttpPeer peer;
    Caller caller;
    JobId job;         /* the one in the path; an action may set it */
    bool await_change; /* set by an action: answer when that job changes, or after a while */
} Call;

/* `context` is the backend's. */
typedef struct {
    const char *method;
    const char *path;                                       /* "{id}" stands for a job's id */
    bool (*act)(void *context, Call *call, GError **error); /* or NULL */
    json_t *(*answer)(void *context, const Call *call, GError **error);
} Route;

typedef struct {
    /* May block: it runs on a worker thread. */
    bool (*identify)(const HttpPeer *peer, Caller *caller, GError **error);
    const Route *routes; /* besides the common ones; ends with an empty route */
    void *context;
} ApiBackend;

/* Takes over `listener`, as http_create() does. Destroy the workers before the API. */
Api *api_create(struct event_base *loop, int listener, Service *service, Workers *workers,
                const ApiBackend *backend);
void api_destroy(Api *api);

/* A whole number from the query, which leaves *value alone if it is absent. */
bool api_read_number(const Call *call, const char *name, int64_t *value, GError **error);
