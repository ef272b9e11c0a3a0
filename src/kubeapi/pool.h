/* A set of connections that libcurl drives on the event loop. */
#pragma once

#include <curl/curl.h>
#include <event2/event.h>

typedef struct KubePool KubePool;

/* The handle is still in the pool. */
typedef void KubePoolDone(void *owner, CURLcode result);

typedef struct {
    long most_connections; /* 0: no limit */
    long http_version;     /* 0: the best that both sides speak */
} KubePoolShape;

KubePool *kube_pool_create(struct event_base *loop, KubePoolShape shape, KubePoolDone *done);
/* It must be empty, and not inside its own callback. */
void kube_pool_destroy(KubePool *pool);

void kube_pool_add(KubePool *pool, CURL *handle, void *owner);
void kube_pool_remove(KubePool *pool, CURL *handle);
size_t kube_pool_size(const KubePool *pool);
