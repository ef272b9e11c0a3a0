/* Makes the service's job match a workload's pods. */
#pragma once

#include "kube/workload.h"

/* Destroys a workload that has nothing left, and makes any other due. */
void report_workload(Workload *workload, Service *service, Mirror *mirror, bool is_first_read);
