/* Tells the processes on a GPU that are its holder's from those that aren't, and judges whether the
 * GPU is empty enough to be given out. */
#pragma once

#include "local/gpus.h"
#include "service/service.h"

typedef struct Strangers Strangers;

Strangers *strangers_create(Service *service);
void strangers_destroy(Strangers *strangers);

/* Once for each report. Fills in `strangers` and `taken` of the node's GPUs, which are these in the
 * same order, and does to the strangers what the policy says. */
void strangers_review(Strangers *strangers, const GArray *gpus, InventoryNode *node);
