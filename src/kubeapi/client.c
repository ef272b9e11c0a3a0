/* The queue is ours because libcurl's own is slow when long, and knows no priorities. */
#include "kubeapi/client.h"

#include "kubeapi/call.h"

enum {
    /* More are no faster, and each takes 40 kB in libcurl. */
    MOST_URGENT_UNDER_WAY = 64,
    /* Few, so that an urgent request finds the server with time for it. */
    MOST_FEEDBACK_UNDER_WAY = 16,
    /* The binding or eviction that it tells of is then over, and has had the server to itself. */
    FEEDBACK_DELAY_MS = 30,
};

/* False if some must wait. */
static bool start_waiting(KubeClient *client, KubeQueue *queue)
{
    /* Not those that callbacks add meanwhile, which could go on for ever. */
    for (guint left = queue->waiting.length; left > 0 && queue->waiting.head; left--) {
        const KubeCredential *credential = kube_keyring_get(client->keyring);
        KubeCall *call = queue->waiting.head->data;
        bool awaits_renewal = client->writable_until && kube_call_is_held_back(call);
        if (!credential || awaits_renewal || queue->under_way.length >= queue->most_under_way)
            return false;
        Millis early_ms = call->may_leave_at - timing_now();
        if (early_ms > 0) {
            timing_set_timer(client->dispatch_delayed, early_ms);
            return false;
        }
        kube_call_start(call, credential);
    }
    return true;
}

static void dispatch(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    KubeClient *client = context;
    kube_lanes_sweep(client->lanes);
    bool all_left = start_waiting(client, &client->upkeep);
    for (int priority = 0; all_left && priority < KUBE_PRIORITIES; priority++)
        all_left = start_waiting(client, &client->queues[priority]);
}

static void fail_waiting(KubeQueue *queue, const KubeReply *reply)
{
    for (guint left = queue->waiting.length; left > 0 && queue->waiting.head; left--)
        kube_call_answer(queue->waiting.head->data, reply);
}

static void on_fetched(void *context, const GError *failure)
{
    KubeClient *client = context;
    kube_complaints_hear_fetch(client->complaints, failure);
    kube_client_wake(client);
    if (!failure || kube_keyring_get(client->keyring))
        return;
    KubeReply reply = {KUBE_NO_ANSWER, failure->message, ""};
    fail_waiting(&client->upkeep, &reply);
    for (int priority = 0; priority < KUBE_PRIORITIES; priority++)
        fail_waiting(&client->queues[priority], &reply);
}

KubeClient *kube_client_create(struct event_base *loop, const KubeConfig *config, GError **error)
{
    g_autofree KubeClient *client = g_new(KubeClient, 1);
    KubeKeyring *keyring = kube_keyring_create(loop, config, on_fetched, client, error);
    if (!keyring)
        return NULL;
    *client = (KubeClient){
        .loop = loop,
        .config = config,
        .keyring = keyring,
        .complaints = kube_complaints_create(),
        .lanes = kube_lanes_create(loop, kube_call_conclude),
        .upkeep.most_under_way = G_MAXUINT,
        .queues[KUBE_URGENT].most_under_way = MOST_URGENT_UNDER_WAY,
        .queues[KUBE_FEEDBACK].most_under_way = MOST_FEEDBACK_UNDER_WAY,
        .queues[KUBE_FEEDBACK].delay_ms = FEEDBACK_DELAY_MS,
        .dispatch = evtimer_new(loop, dispatch, client),
        .dispatch_delayed = evtimer_new(loop, dispatch, client),
        .writable_until = NEVER,
    };
    return g_steal_pointer(&client);
}

static void cancel_all(KubeQueue *queue)
{
    while (queue->waiting.head)
        kube_call_cancel(queue->waiting.head->data);
    while (queue->under_way.head)
        kube_call_cancel(queue->under_way.head->data);
}

void kube_client_destroy(KubeClient *client)
{
    if (!client)
        return;
    cancel_all(&client->upkeep);
    for (int priority = 0; priority < KUBE_PRIORITIES; priority++)
        cancel_all(&client->queues[priority]);
    kube_lanes_destroy(client->lanes);
    kube_keyring_destroy(client->keyring);
    kube_complaints_destroy(client->complaints);
    event_free(client->dispatch);
    event_free(client->dispatch_delayed);
    g_free(client);
}

static KubeCall *enqueue(KubeClient *client, KubeQueue *queue, const KubeRequest *request,
                         KubeDone *done, void *context)
{
    KubeCall *call = g_new(KubeCall, 1);
    *call = (KubeCall){
        .client = client,
        .queue = queue,
        .link.data = call,
        .verb = request->verb,
        .path = g_strdup(request->path),
        .body = kube_exchange_body(request),
        .repeatable = request->verb == KUBE_GET || request->idempotent,
        .timeout_ms = request->timeout_ms ? request->timeout_ms : KUBE_TIMEOUT_MS,
        .may_leave_at = timing_now() + queue->delay_ms,
        .done = done,
        .context = context,
    };
    kube_call_enqueue(call);
    return call;
}

KubeCall *kube_client_send(KubeClient *client, const KubeRequest *request, KubeDone *done,
                           void *context, GDestroyNotify release)
{
    KubeCall *call = enqueue(client, &client->queues[request->priority], request, done, context);
    call->lane = KUBE_LANE_REQUESTS;
    call->fenced = request->verb != KUBE_GET && !request->unfenced;
    call->release = release;
    return call;
}

KubeCall *kube_client_send_upkeep(KubeClient *client, KubeLane lane, const KubeRequest *request,
                                  KubeLine *line, KubeDone *done, void *context)
{
    KubeCall *call = enqueue(client, &client->upkeep, request, done, context);
    call->lane = lane;
    call->line = line;
    return call;
}

size_t kube_client_backlog(const KubeClient *client)
{
    size_t count = 0;
    for (int priority = 0; priority < KUBE_PRIORITIES; priority++)
        count +=
            client->queues[priority].waiting.length + client->queues[priority].under_way.length;
    return count;
}

void kube_client_set_fence(KubeClient *client, Millis writable_until)
{
    client->writable_until = writable_until;
    kube_client_wake(client);
}

void kube_client_forbid_writes(KubeClient *client)
{
    kube_client_set_fence(client, 0);
}

bool kube_client_is_writing(const KubeClient *client)
{
    for (const GList *link = client->queues[KUBE_URGENT].under_way.head; link; link = link->next) {
        const KubeCall *call = link->data;
        if (call->fenced && call->exchange && call->sent)
            return true;
    }
    return false;
}

json_t *kube_client_ask(KubeClient *client, const KubeRequest *request)
{
    const KubeCredential *credential = kube_keyring_get(client->keyring);
    return credential ? kube_ask(client->config, credential, request, NULL) : NULL;
}

struct event_base *kube_client_loop(const KubeClient *client)
{
    return client->loop;
}
