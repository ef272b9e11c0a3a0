#include "kubeauth/reviews.h"

enum {
    MOST_SENT = 16,
    MOST_QUEUED = 8192,
    MOST_REMEMBERED = 8192,
    MEMORY_MS = 5000,
    PATIENCE_MS = 10000, /* in the queue, and again for the reply */
    STATUS_NOT_FOUND = 404,
};

typedef struct {
    ReviewDone *done;
    void *context;
} Waiter;

typedef struct {
    Reviews *reviews;
    char *key;
    Millis since; /* it was asked, and later answered */

    char *path;
    json_t *body; /* may hold a token, and so goes as soon as it is sent */
    ReviewDigest *digest;
    KubeCall *call;
    GArray *waiters; /* of Waiter; NULL once it is answered */

    json_t *finding;
} Review;

struct Reviews {
    KubeClient *client;
    GHashTable *by_key; /* owns every Review */
    GQueue queued;
    GQueue sent;
    GQueue remembered; /* oldest first */
};

static Millis steady_now(void)
{
    return g_get_monotonic_time() / 1000;
}

static void review_destroy(void *item)
{
    Review *review = item;
    g_free(review->key);
    g_free(review->path);
    json_decref(review->body);
    json_decref(review->finding);
    g_free(review);
}

/* A waiter may ask again at once, so it is told only when everything is in order. */
static void conclude(Review *review, const char *problem)
{
    g_autoptr(GArray) waiters = g_steal_pointer(&review->waiters);
    g_autoptr(json_t) finding = json_incref(review->finding);
    review->since = steady_now();
    if (problem)
        g_hash_table_remove(review->reviews->by_key, review->key);
    else
        g_queue_push_tail(&review->reviews->remembered, review);
    for (guint i = 0; i < waiters->len; i++) {
        const Waiter *waiter = &g_array_index(waiters, Waiter, i);
        waiter->done(waiter->context, finding, problem);
    }
}

static void send_queued(Reviews *reviews);

static void on_reply(void *context, const KubeReply *reply)
{
    Review *review = context;
    Reviews *reviews = review->reviews;
    g_queue_remove(&reviews->sent, review);
    g_autoptr(json_t) answer = reply->problem ? NULL : kube_reply_json(reply);
    if (answer)
        review->finding = review->digest(reviews->client, answer);
    if (answer || reply->status == STATUS_NOT_FOUND)
        conclude(review, NULL);
    else
        conclude(review, reply->problem ? reply->problem : "its answer is not JSON");
    send_queued(reviews);
}

static void send_queued(Reviews *reviews)
{
    while (reviews->sent.length < MOST_SENT && reviews->queued.length) {
        Review *review = g_queue_pop_head(&reviews->queued);
        if (steady_now() - review->since > PATIENCE_MS) {
            conclude(review, "it is too slow to answer");
            continue;
        }
        g_autoptr(json_t) body = g_steal_pointer(&review->body);
        KubeRequest request = {body ? KUBE_POST : KUBE_GET,
                               review->path,
                               body,
                               KUBE_URGENT,
                               .idempotent = true,
                               .unfenced = true,
                               .timeout_ms = PATIENCE_MS};
        review->call = kube_client_send(reviews->client, &request, on_reply, review, NULL);
        g_queue_push_tail(&reviews->sent, review);
    }
}

static void forget_old(Reviews *reviews)
{
    for (Review *oldest; (oldest = g_queue_peek_head(&reviews->remembered));) {
        if (reviews->remembered.length < MOST_REMEMBERED &&
            steady_now() - oldest->since < MEMORY_MS)
            return;
        g_queue_pop_head(&reviews->remembered);
        g_hash_table_remove(reviews->by_key, oldest->key);
    }
}

static char *hash_question(const char *path, const json_t *body)
{
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    g_autofree char *question = g_strconcat(path, " ", text, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, question, -1);
}

void reviews_ask(Reviews *reviews, const char *path, json_t *body, ReviewDigest *digest,
                 ReviewDone *done, void *context)
{
    if (!path) {
        done(context, NULL, NULL);
        return;
    }
    forget_old(reviews);
    g_autofree char *key = hash_question(path, body);
    Review *review = g_hash_table_lookup(reviews->by_key, key);
    if (review && !review->waiters) {
        g_autoptr(json_t) finding = json_incref(review->finding);
        done(context, finding, NULL);
        return;
    }
    if (!review && reviews->queued.length >= MOST_QUEUED) {
        done(context, NULL, "too many callers are waiting for it");
        return;
    }
    if (!review) {
        review = g_new(Review, 1);
        *review = (Review){reviews,
                           g_steal_pointer(&key),
                           steady_now(),
                           g_strdup(path),
                           json_incref(body),
                           digest,
                           .waiters = g_array_new(FALSE, FALSE, sizeof(Waiter))};
        g_hash_table_insert(reviews->by_key, review->key, review);
        g_queue_push_tail(&reviews->queued, review);
    }
    Waiter waiter = {done, context};
    g_array_append_val(review->waiters, waiter);
    send_queued(reviews);
}

Reviews *reviews_create(KubeClient *client)
{
    Reviews *reviews = g_new(Reviews, 1);
    *reviews =
        (Reviews){client, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, review_destroy)};
    return reviews;
}

void reviews_destroy(Reviews *reviews)
{
    if (!reviews)
        return;
    for (Review *review;
         (review = g_queue_pop_head(reviews->sent.length ? &reviews->sent : &reviews->queued));) {
        kube_call_cancel(review->call);
        conclude(review, "the service is stopping");
    }
    g_queue_clear(&reviews->remembered);
    g_hash_table_unref(reviews->by_key);
    g_free(reviews);
}
