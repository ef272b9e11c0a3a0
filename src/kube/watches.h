/* Keeps the mirror up to date: an informer for each kind of object. */
#pragma once

#include "kubeapi/client.h"
#include "kubemodel/mirror.h"

typedef struct Watches Watches;

/* Each is called once the mirror has the change. */
typedef struct {
    void (*on_pod)(void *context, const KubePod *pod);
    void (*on_pod_gone)(void *context, const char *uid);
    void (*on_news)(void *context); /* of any kind */
    void *context;
} WatchObserver;

Watches *watches_create(KubeClient *client, Mirror *mirror, WatchObserver observer);
void watches_destroy(Watches *watches);

/* Whether the mirror shows a whole list of every kind. */
bool watches_are_synced(const Watches *watches);
