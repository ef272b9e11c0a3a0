/* A team's `queues`: the names by which workloads written for Kueue, KAI or Volcano ask for it. */
#pragma once

#include "policy/policy.h"

/* The team that lists NAMESPACE/QUEUE, or else the one that lists QUEUE, or else NO_ID. Whether
 * the namespace may use that team is for the caller to check. */
TeamId queues_find_team(const Policy *policy, const char *namespace, const char *queue);

/* Each is well formed, and means one team. */
bool queues_check(const Policy *policy, GError **error);
