/* A workload's pods as a job: whose it is, its class, and what it needs. Each function returns a
 * record for service_add() or service_revise(). */
#pragma once

#include "kube/workload.h"

/* Chooses among the pending members, and appends the keys that it takes to `constraints`. If they
 * can't be queued, the record has a hold that says why. */
Record *describe_pending(Workload *workload, const Service *service, Mirror *mirror,
                         GArray *constraints);

/* If it has no job yet, the tier that its pods claim counts only when `may_claim_tier`. */
Record *describe_placed(Workload *workload, const Service *service, const Mirror *mirror,
                        bool may_claim_tier);

/* Whether a disruption budget stands in the way of evicting its placed members. */
bool describe_is_costly(const Workload *workload, const Mirror *mirror);
