/* Hands a Deployment's guarantee from its old pods to its new ones. A new pod is the engine's heir
 * until it is guaranteed. It borrows only if the rollout can't go on otherwise, since one that has
 * borrowed in the wrong place must be restarted. */
#pragma once

#include "kube/workload.h"

/* Both amend a description that has its class. */
void rollout_describe_pending(Record *seen, Workload *workload, const Service *service);
void rollout_describe_placed(Record *seen, Workload *workload);

/* Replaces a pod that is left borrowing after its rollout, once its service can spare it. */
void rollout_supervise(Workload *workload, Service *service, const Mirror *mirror);
