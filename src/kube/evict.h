/* Takes a pod off its node. Each call takes the next step, and all can be repeated after a crash.
 */
#pragma once

#include "kube/member.h"
#include "ledger/record.h"

/* Tells the pod why and by when, keeps its owner from counting its end, and evicts it. If it has
 * asked not to be requeued, its Job is made to fail instead. */
void evict_safely(Member *member, const Record *record, KubeClient *client);

/* Deletes it, so that it is gone by the deadline whatever its own termination period. A Job counts
 * it as failed. */
void evict_for_good(Member *member, Millis deadline, KubeClient *client);
