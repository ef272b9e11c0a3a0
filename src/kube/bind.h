/* Binds the pods of a job that has been started: all of them, or as far as can be foreseen none. */
#pragma once

#include "kube/workload.h"

/* Takes the next step for each member that isn't bound. One that can't be gets a `refusal`. */
void bind_workload(Workload *workload, const Record *record, KubeClient *client, Mirror *mirror);

/* For a waiting job: frees the devices of the bindings that were given up, and repeats those as dry
 * runs until each passes. */
void bind_probe(Workload *workload, const Record *record, KubeClient *client, const Mirror *mirror);

/* For a run that is stopping. If a binding's answer was lost, the watch may be behind, so the pod
 * is read afresh before its GPUs go to another. */
void bind_settle_doubt(Member *member, KubeClient *client);
