/* The cluster in the forms that ledger/history.h keeps. Each returns a new value. */
#pragma once

#include "base/json.h"
#include "service/scheduler.h"

json_t *audit_cluster_prices(const Policy *policy);
json_t *audit_cluster_ownership(const Scheduler *scheduler);
json_t *audit_cluster_node(const Scheduler *scheduler, const char *name);
json_t *audit_cluster_taken(const Scheduler *scheduler, const char *name);

/* When a booking or a drain next begins or ends; or NEVER. */
Millis audit_cluster_next_change(const Policy *policy, Millis now);
