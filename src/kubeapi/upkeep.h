/* What informers and the Lease need of the client, and nobody else. */
#pragma once

#include "kubeapi/client.h"
#include "kubeapi/lanes.h"

/* A line of a 200 reply, as it arrives. Returning false ends the call, with a good reply. */
typedef bool KubeLine(void *context, const char *text, size_t length);

/* Sends ahead of the queue and past the fence. Only a 401 is tried again. `line` may be NULL. */
KubeCall *kube_client_send_upkeep(KubeClient *client, KubeLane lane, const KubeRequest *request,
                                  KubeLine *line, KubeDone *done, void *context);

/* Writes may leave until this moment of timing_now(), and then wait for a new one. 0 refuses them.
 */
void kube_client_set_fence(KubeClient *client, Millis writable_until);

/* Whether an urgent write has left and is not answered yet. */
bool kube_client_is_writing(const KubeClient *client);

/* As kube_ask(), with the client's credential. NULL on any failure. */
json_t *kube_client_ask(KubeClient *client, const KubeRequest *request);

struct event_base *kube_client_loop(const KubeClient *client);
