/* The insides of the client, which client.c (who goes next) and call.c (one request's attempts)
 * share. A call is always in one list of its queue: `waiting`, or `under_way`, where it stays
 * during a back-off too, so that a struggling server slows the whole queue. */
#pragma once

#include "kubeapi/complaints.h"
#include "kubeapi/exchange.h"
#include "kubeapi/keyring.h"
#include "kubeapi/lanes.h"
#include "kubeapi/timing.h"
#include "kubeapi/upkeep.h"

typedef struct {
    GQueue waiting;
    GQueue under_way;
    guint most_under_way;
    Millis delay_ms; /* the least that a call waits */
} KubeQueue;

struct KubeClient {
    struct event_base *loop;
    const KubeConfig *config;
    KubeKeyring *keyring;
    KubeComplaints *complaints;
    KubeLanes *lanes;
    KubeQueue upkeep;
    KubeQueue queues[KUBE_PRIORITIES];
    struct event *dispatch;
    struct event *dispatch_delayed;
    Millis writable_until;
};

struct KubeCall {
    KubeClient *client;
    KubeLane lane;
    KubeQueue *queue;
    GQueue *list; /* NULL once it is being answered */
    GList link;

    KubeVerb verb;
    char *path;
    GBytes *body;
    bool repeatable;
    bool fenced;
    Millis timeout_ms;
    KubeLine *line;
    KubeDone *done;
    void *context;
    GDestroyNotify release;

    Millis may_leave_at;
    Millis deadline; /* 0 until it first leaves */
    int failures;
    bool was_unauthorized;
    struct event *wake; /* after a back-off, or when lines have come */

    /* The attempt on its way, if any. */
    KubeExchange *exchange;
    KubePool *pool;
    unsigned credential_serial;
    bool sent;
};

/* Has the queues looked at in the loop's next turn, so that a chain of calls can't starve it. */
static inline void kube_client_wake(KubeClient *client)
{
    if (!evtimer_pending(client->dispatch, NULL))
        timing_set_timer(client->dispatch, 0);
}

/* It is a write, and the fence has closed. */
bool kube_call_is_held_back(const KubeCall *call);

/* Both take it from the list that it is in. */
void kube_call_enqueue(KubeCall *call);
void kube_call_start(KubeCall *call, const KubeCredential *credential);

/* An attempt has ended: answers the call, or has it tried again. */
KubePoolDone kube_call_conclude;

/* Tells its owner, unless `reply` is NULL, and destroys it. */
void kube_call_answer(KubeCall *call, const KubeReply *reply);
