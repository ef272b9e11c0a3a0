/* Which pods we follow, and which workload each belongs to. */
#pragma once

#include "kube/workload.h"

bool intake_is_ours(const KubePod *pod, const Scope *scope);

/* A new pod, or a new version. In the first read, one that has ended still has a result to give. */
void intake_pod(Workloads *table, const KubePod *pod, bool is_ours, bool is_first_read);
void intake_pod_gone(Workloads *table, const char *uid);

/* Brings what the members declare up to date. Returns false if some of it is still awaited. */
bool intake_declare(Workloads *table, Relatives *relatives);

/* Gives every member that has no workload one, but for pending ones whose gang isn't known yet. */
void intake_file(Workloads *table);
