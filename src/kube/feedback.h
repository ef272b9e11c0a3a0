/* Says on pods what their users want to know, where they look, and only when it changes. */
#pragma once

#include "kube/events.h"
#include "kube/workload.h"

/* Why its pending members wait. */
void feedback_explain(Workload *workload, const Service *service, Mirror *mirror,
                      KubeClient *client, Events *events);

/* The tier on its running members, and no more of why they waited. */
void feedback_mark(Workload *workload, const Record *record, KubeClient *client);

/* A step in its job's history. */
void feedback_announce(const Workload *workload, const Event *event, Events *events);
