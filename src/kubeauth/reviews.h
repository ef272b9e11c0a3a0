/* Questions to the API server about callers, each remembered for a few seconds under its hash.
 * Only a few are out at once, so that a crowd of callers can't delay bindings. */
#pragma once

#include "kubeapi/client.h"

typedef struct Reviews Reviews;

/* Picks from a 2xx reply what is worth remembering, which must hold no secret; NULL means no. */
typedef json_t *ReviewDigest(KubeClient *client, json_t *reply);

/* `finding` is NULL for no, which a GET that finds nothing means too. With a `problem`, nothing is
 * known. Both are borrowed. */
typedef void ReviewDone(void *context, json_t *finding, const char *problem);

Reviews *reviews_create(KubeClient *client);
/* Ends the open questions with a problem. */
void reviews_destroy(Reviews *reviews);

/* POSTs `body` to `path`, or with no body GETs it. Calls `done` once, now or later. Nothing is
 * found at NULL, which kube_path() gives for a name that no object can have. */
void reviews_ask(Reviews *reviews, const char *path, json_t *body, ReviewDigest *digest,
                 ReviewDone *done, void *context);
