/* The service's backend on Kubernetes. In each turn it first reports how the pods and nodes that
 * have changed stand, and once the service's decisions are durable makes the pods match them. Both
 * halves look at the state and not at what happened, so a restart needs no other path. */
#pragma once

#include "kube/dcgm_source.h"
#include "kube/events.h"
#include "kube/scope.h"
#include "kubemodel/mirror.h"
#include "service/service.h"

typedef struct Backend Backend;

/* All of it must outlive the backend. */
typedef struct {
    struct event_base *loop;
    Service *service; /* whose inventory is empty, with the mirror's filter */
    KubeClient *client;
    Mirror *mirror;
    Events *events;
    Scope scope;
    /* The first full read has been reported and decided on. */
    void (*on_ready)(void *context);
    void *context;
    const DcgmSource *dcgm;
} BackendSpec;

Backend *backend_create(const BackendSpec *spec);
void backend_destroy(Backend *backend);

/* Takes it over. */
void backend_set_policy(Backend *backend, Policy *policy);
