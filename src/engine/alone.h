/* Replicas that need a node to themselves. Each takes all the GPUs that its node has in the pool,
 * so that limits, shares and guarantees count what it keeps from others. */
#pragma once

#include "engine/state.h"

/* For a job with no replicas yet: rounds what it asks for up to the narrowest node that will do,
 * among those that its team owns if there are any. Where it could never run on such a node, wider
 * ones are tried. Returns why it can't run at all, as admit_check() does. */
Reason alone_widen_and_admit(const Engine *engine, Job *job);

/* Rounds it up to the nodes that it is found on. */
void alone_widen_in_place(const Engine *engine, Job *job, const Placement *placement);

/* Whether the replica would be charged for all of the bank, and stand in no other cell's way.
 * `bank` and `cell` may be NULL; one that is charged for no GPU suits only a node with none. True
 * for one that needn't be alone. */
bool alone_suits(Resources need, const Node *node, const Bank *bank, const Cell *cell);

bool alone_is_asked(const Job *job);
