/* Finds the best place for one replica of a plan's job, and puts it there on the trail. */
#pragma once

#include "engine/victims.h"

/* Lifts victims if nothing is free and `pricing` allows. `left` counts the job's replicas that
 * have no place yet, this one included. */
bool spot_place(Plan *plan, Replica *replica, Pricing pricing, size_t left);
