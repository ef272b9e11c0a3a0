/* A PodDisruptionBudget, as the API server applies it to an eviction. */
#pragma once

#include "kubemodel/pod.h"

typedef struct Budget Budget;

Budget *budget_read(const json_t *object);
void budget_destroy(Budget *budget);

bool budget_covers(const Budget *budget, const KubePod *pod);

/* For a running pod that it covers. */
bool budget_allows(const Budget *budget, const KubePod *pod);
