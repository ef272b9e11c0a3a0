/* Keeps its owner told of every object in a collection: it lists, then watches, and recovers by
 * itself. It remembers only each object's name, UID and version. */
#pragma once

#include "kubeapi/client.h"

typedef struct KubeInformer KubeInformer;

typedef struct {
    const char *namespace; /* "" if the kind has none */
    const char *name;
    const char *uid;
} KubeName;

/* Objects are borrowed for the call, and may lack `kind`. A callback may not destroy the informer.
 */
typedef struct {
    const char *path;           /* of the collection, with no query: "/api/v1/pods" */
    const char *label_selector; /* or NULL */
    const char *field_selector; /* or NULL */
    int watch_s;                /* a watch is renewed this often, which shows a stall; 0 is 45 */

    /* The object is new, or has a new version. */
    void (*changed)(void *context, json_t *object);
    /* It is gone, or no longer selected. `last` is its final state, or NULL if we missed that.
     * If its name has been reused, this comes before the newcomer's `changed`. */
    void (*deleted)(void *context, const KubeName *name, json_t *last);
    /* A whole list has been told: the first, or one after the watch lost its place. May be NULL. */
    void (*synced)(void *context);
    /* The server refuses the list (a bad selector, no permission). It has been logged, and the
     * informer keeps trying. May be NULL. */
    void (*refused)(void *context, const KubeReply *reply);
    void *context;
    /* The cluster may lack this API, or the right to read it. A list that is answered with 404 or
     * 403 then counts as an empty one, and is asked for again every few seconds. */
    bool optional;
} KubeInformerSpec;

/* Copies the spec, and starts. */
KubeInformer *kube_informer_create(KubeClient *client, const KubeInformerSpec *spec);
void kube_informer_destroy(KubeInformer *informer);

/* False before the first `synced`, and from when the watch loses its place until the next: what
 * the owner knows is then partly old and partly new. */
bool kube_informer_is_synced(const KubeInformer *informer);

/* 404 or 403 while an optional collection counts as empty for that reason; otherwise 0. */
int kube_informer_absence(const KubeInformer *informer);
