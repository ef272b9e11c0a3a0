/* Which connections a request travels on. */
#pragma once

#include "kubeapi/pool.h"

/* Each has connections of its own, so that no burst delays a watch and nothing delays the Lease. */
typedef enum {
    KUBE_LANE_REQUESTS,
    KUBE_LANE_INFORMERS,
    KUBE_LANE_LEASE,
    KUBE_LANES,
} KubeLane;

typedef struct KubeLanes KubeLanes;

KubeLanes *kube_lanes_create(struct event_base *loop, KubePoolDone *done);
/* Every pool must be empty. */
void kube_lanes_destroy(KubeLanes *lanes);

KubePool *kube_lanes_choose(KubeLanes *lanes, KubeLane lane);

/* After a time-out in that pool. A connection can die without a sign, and libcurl would go on using
 * it. Requests on their way finish where they are, and new ones get new connections. */
void kube_lanes_renew(KubeLanes *lanes, KubeLane lane, const KubePool *pool);

/* Closes the old connections that have drained. Not from inside a pool's callback. */
void kube_lanes_sweep(KubeLanes *lanes);
