/* The objects that speak for pods, as digests. A kind is watched from when a pod first refers to
 * it. Watches of different kinds run apart, so an object that one hasn't shown is asked for. */
#pragma once

#include "kube/kinds.h"
#include "kubeapi/client.h"

typedef struct Relatives Relatives;

typedef enum {
    RELATIVE_FOUND,
    RELATIVE_AWAITED, /* ask again after `on_news` */
    RELATIVE_MISSING,
    RELATIVE_NO_API,
    RELATIVE_UNREADABLE,
} RelativeState;

/* Its text is borrowed from the caller and, until the loop runs again, from the store. */
typedef struct {
    KindId kind;
    const char *namespace; /* "" if the kind has none */
    const char *name;
    RelativeState state;
    const Labels *digest; /* NULL unless it is found */
} Relative;

/* `on_news` is called whenever an answer that was given has changed. */
Relatives *relatives_create(struct event_base *loop, KubeClient *client, Scope scope,
                            void (*on_news)(void *context), void *context);
void relatives_destroy(Relatives *relatives);

/* With a `uid`, another object of that name counts as missing. */
Relative relatives_find(Relatives *relatives, KindId kind, const char *namespace, const char *name,
                        const char *uid);

/* Its controller. The kind is KIND_NONE, and it is missing, if it has none that we know. */
Relative relatives_find_owner(Relatives *relatives, const Relative *owned);

/* Whether the cluster is known to have no such kind. */
bool relatives_lack_api(Relatives *relatives, KindId kind);

/* Whether the caller must ask again for all that it cares about, since an answer other than
 * RELATIVE_AWAITED may have changed. What it doesn't ask for then is forgotten. */
bool relatives_take_change(Relatives *relatives);

/* Of Relative: those with FACT_HELD. The caller frees the array. */
GArray *relatives_list_held(const Relatives *relatives);
