/* Why a pod is pending, in the form that its status takes. */
#pragma once

#include "kube/workload.h"

typedef struct {
    const char *reason;  /* in CamelCase, and interned */
    bool lacks_hardware; /* more nodes would help, so autoscalers should hear of it */
    ReasonCode cause;
    char *text;
} Waiting;

/* For the pending members of a workload that has a job. */
Waiting waiting_explain(const Workload *workload, const Service *service);
void waiting_clear(Waiting *waiting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Waiting, waiting_clear)

/* The text, with what holds for this member alone; that may look at every node. The caller frees
 * it. */
char *waiting_message(const Waiting *waiting, const Member *member, Mirror *mirror);

/* The node that is kept for the pending member with this index, or NULL. */
const char *waiting_nominated_node(const Workload *workload, guint index, const Service *service);
