/* A Lease, so that two instances never act together. From its creation on, the client lets a
 * write leave only while the Lease is ours; before and after, it is answered KUBE_NOT_LEADING. We
 * stop a third of the duration before anyone else may start, by the monotonic clock, so neither a
 * pause nor a difference between clocks lets two overlap. Writes then wait, and go on if we can
 * renew within one more duration and the Lease is still in our name. */
#pragma once

#include "kubeapi/client.h"

#define KUBE_LEASE_DURATION_S 15

typedef struct KubeLease KubeLease;

typedef struct {
    const char *namespace;
    const char *name;
    /* NULL: the host's name and a random part. A Lease that names us is taken at once, so give one
     * only if something else (a lock on the ledger) proves that its last user is dead. */
    const char *identity;
    int duration_s; /* 0 is KUBE_LEASE_DURATION_S; at least 2 */

    /* Each is called at most once, and may not destroy the Lease. After `lost` nothing more is
     * written: what we know may be stale, so exit and start afresh. */
    void (*acquired)(void *context);
    void (*lost)(void *context, const char *why);
    void *context;
} KubeLeaseSpec;

/* Copies the spec, and tries until the Lease is ours. Logs who holds it meanwhile. */
KubeLease *kube_lease_create(KubeClient *client, const KubeLeaseSpec *spec);

/* Stops all writes and, if the Lease is ours, hands it back so that the next instance need not
 * wait. That blocks, for two seconds at most: call it once the loop has stopped. */
void kube_lease_destroy(KubeLease *lease);

bool kube_lease_is_held(const KubeLease *lease);
