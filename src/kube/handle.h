/* What the ledger keeps of a workload, and finding its pods again after a restart. */
#pragma once

#include "kube/workload.h"

/* For Record.handle. */
char *handle_write(const Workload *workload);

/* Makes a workload for each live job, out of the members that its handle names. */
void handle_recall_all(Workloads *table, Service *service, Mirror *mirror);
