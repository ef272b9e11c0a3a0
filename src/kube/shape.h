/* What the first `count` of some Members need, in the engine's terms. */
#pragma once

#include "kube/member.h"
#include "ledger/record.h"

/* Sets the record's GPUs and their resource name. False if no name suits all the members. */
bool shape_add_up(Record *seen, const GPtrArray *members, guint count);

/* Puts those that are alike next to each other. */
void shape_sort(GPtrArray *members, guint count);

/* Of PodSet, in the members' order. Neighbours that are alike share one. */
GArray *shape_sets(const GPtrArray *members, guint count);
