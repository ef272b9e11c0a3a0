/* The class of a job of pods. Protection holds only on the team's own GPUs: a job that asks for it
 * while it borrows is standard until it is promoted. */
#pragma once

#include "kube/settings.h"
#include "kube/workload.h"

/* Both set the class of a description that is otherwise complete. */
void classes_set_pending(Record *seen, Workload *workload, const Settings *settings,
                         const Service *service);
void classes_set_placed(Record *seen, Workload *workload, const Settings *settings,
                        const Service *service);

/* For a running job that the ledger doesn't know: guaranteed if its pods say so, and its team has
 * that much left of what it owns there. */
Tier classes_believe_tier(const Record *seen, const Workload *workload, const Service *service);
