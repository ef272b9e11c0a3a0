/* Elastic gangs. The gang's own workload is the core, with its least number of pods. Each further
 * pod is an extra: a workload and a job of its own, which belongs to one run of the core. */
#pragma once

#include "kube/workload.h"

/* For an extra, its gang as in kinship_gang(); otherwise NULL. */
const char *extras_gang(const Workload *workload);

/* Puts first those of a gang's Members that it can least do without. */
void extras_rank(GPtrArray *members);

/* For a gang that runs: makes extras of its pending members, up to its most. */
void extras_grow(Workload *core, const Service *service);

/* For a gang that is found running with no job: makes extras of those beyond its least. */
void extras_split_found(Workload *core, const Service *service);

/* If it is an extra with nothing running and no core to run beside, ends its job and gives its pod
 * back to the gang. */
void extras_withdraw(Workload *extra, Service *service);

/* Evicts those that run, at no cost to their Job. */
void extras_stop(const Workload *core, Service *service);

/* Just before the core's run ends, which would cancel them: they become jobs of their own. */
void extras_let_go(Workload *core, Service *service, Mirror *mirror);
