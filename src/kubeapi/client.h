/* Requests to the API server, on the event loop. Callbacks run on the loop, and never from inside
 * the function that was given them. They may send and cancel, but not destroy the client.
 * Lasting faults (403, an untrusted certificate, no connection) are logged here, once each. */
#pragma once

#include <event2/event.h>

#include "kubeapi/config.h"
#include "kubeapi/request.h"

typedef struct KubeClient KubeClient;
typedef struct KubeCall KubeCall;

/* The reply lasts until the callback returns, and so does the call. */
typedef void KubeDone(void *context, const KubeReply *reply);

/* `config` must outlive the client. Nothing is sent yet. */
KubeClient *kube_client_create(struct event_base *loop, const KubeConfig *config, GError **error);
/* Destroy informers and the Lease first. Drops unfinished calls without calling their `done`. */
void kube_client_destroy(KubeClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeClient, kube_client_destroy)

/* Copies the request and queues it. `done` is called once, unless the call is cancelled or the
 * client destroyed. `release` is then called on `context` in every case. Either may be NULL. */
KubeCall *kube_client_send(KubeClient *client, const KubeRequest *request, KubeDone *done,
                           void *context, GDestroyNotify release);

/* From now on every request but a GET or an `unfenced` one is answered KUBE_NOT_LEADING. */
void kube_client_forbid_writes(KubeClient *client);

/* Withdraws a call whose `done` has not been called. If it has left the queue, the server may
 * still act on it. Accepts NULL. */
void kube_call_cancel(KubeCall *call);

/* How many calls are queued or on their way, not counting watches and the Lease. */
size_t kube_client_backlog(const KubeClient *client);
