/* Keeps the credential fresh, without blocking the loop. */
#pragma once

#include <event2/event.h>

#include "kubeapi/credential.h"

typedef struct KubeKeyring KubeKeyring;

/* A fetch has ended; `failure` is NULL if it gave a credential. */
typedef void KubeFetched(void *context, const GError *failure);

/* Fails if a file of credentials can't be read. A plugin first runs when it is needed. */
KubeKeyring *kube_keyring_create(struct event_base *loop, const KubeConfig *config,
                                 KubeFetched *fetched, void *context, GError **error);
/* Waits for a plugin that is running. */
void kube_keyring_destroy(KubeKeyring *keyring);

/* NULL if there is none until the next `fetched`. One that is due for renewal still serves while
 * its successor is fetched. It lasts until the loop runs again, or it is rejected. */
const KubeCredential *kube_keyring_get(KubeKeyring *keyring);

/* Tells one credential from the next. */
unsigned kube_keyring_serial(const KubeKeyring *keyring);

/* The server refused that one. */
void kube_keyring_reject(KubeKeyring *keyring, unsigned serial);
