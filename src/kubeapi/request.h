/* A request to the API server, and its reply. */
#pragma once

#include <stdbool.h>

#include "base/json.h"
#include "base/units.h"

typedef enum {
    KUBE_GET,
    KUBE_POST,
    KUBE_PUT,
    KUBE_DELETE,
    KUBE_MERGE_PATCH,
    KUBE_STRATEGIC_PATCH,
    KUBE_JSON_PATCH,
    KUBE_GET_PROTOBUF,
    KUBE_PUT_PROTOBUF,
} KubeVerb;

/* Each waits for all before it. Requests of one priority leave in order, but may overtake each
 * other on the way: send the second from the first one's reply if their order matters. */
typedef enum {
    KUBE_URGENT,   /* bindings, evictions, and whatever a caller waits for */
    KUBE_FEEDBACK, /* events, messages and labels */
    KUBE_PRIORITIES,
} KubePriority;

typedef struct {
    KubeVerb verb;
    const char *path;   /* with its query; see kube_path() */
    const json_t *body; /* or NULL */
    KubePriority priority;
    /* Doing it twice is harmless, so a lost connection or a 5xx is tried again, as for any GET.
     * A 401 and a 429 from an overloaded server always are, since nothing was done. */
    bool idempotent;
    /* It changes nothing that the Lease guards (a TokenReview, say), as with any GET. */
    bool unfenced;
    Millis timeout_ms; /* from when it first leaves the queue, retries included; 0 is 30 s */
    GBytes *encoded;   /* in place of `body`, and sent as it is */
} KubeRequest;

/* The statuses of a reply that callers tell apart. The first two are not HTTP's. */
enum {
    KUBE_NO_ANSWER = 0,    /* it may or may not have been done */
    KUBE_NOT_LEADING = -1, /* held back, since we don't hold the Lease */
    KUBE_UNAUTHORIZED = 401,
    KUBE_FORBIDDEN = 403,
    KUBE_NOT_FOUND = 404,
    KUBE_CONFLICT = 409,
    KUBE_GONE = 410,
    KUBE_TOO_MANY_REQUESTS = 429,
    KUBE_SERVER_ERROR = 500,
};

typedef struct {
    int status;          /* an eviction that a disruption budget forbids is a 429, at once */
    const char *problem; /* a sentence for people; NULL if and only if the status is 2xx */
    const char *text;    /* the body; never NULL */
    size_t length;
    Millis retry_after_ms; /* how long the server asked us to wait, or 0 */
} KubeReply;

/* The body as a new reference, or NULL if it isn't JSON. */
json_t *kube_reply_json(const KubeReply *reply);
