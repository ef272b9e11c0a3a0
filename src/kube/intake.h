/* Which pods we follow, and which workload each belongs to. */
#pragma once

#include "kube/workload.h"

/* From "a,b-*": the patterns that we are confined to. */
GStrv intake_split_namespaces(const char *text, GError **error);

/* `namespaces` is NULL if we are not confined. */
bool intake_is_ours(const KubePod *pod, char *const *namespaces);

/* A new pod, or a new version. In the first read, one that has ended still has a result to give. */
void intake_pod(Workloads *table, const KubePod *pod, bool is_ours, bool is_first_read);
void intake_pod_gone(Workloads *table, const char *uid);

/* Gives every member that has no workload one. */
void intake_file(Workloads *table);
