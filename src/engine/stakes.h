/* A lower bound on what it costs to make room in a bank. It is kept until the bank changes, so that
 * a search for victims looks at the jobs of few nodes. */
#pragma once

#include "engine/victims.h"

/* Whether making room in the bank is sure to cost more than this. */
bool stakes_are_higher(const Plan *plan, Bank *bank, Resources need, const Cost *cost);
