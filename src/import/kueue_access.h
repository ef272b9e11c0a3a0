/* Who may use a ClusterQueue: the namespaces that its selector admits and that have a LocalQueue
 * for it. */
#pragma once

#include "import/kueue_objects.h"

/* Sets the `namespaces` and `queues` of the team that it becomes. */
void kueue_access_grant(const KueueObjects *objects, const KueueObject *queue, json_t *team);
