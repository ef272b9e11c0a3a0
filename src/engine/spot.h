/* Finds the best place for one replica of a plan's job, and puts it there on the trail. */
#pragma once

#include "engine/victims.h"

/* Lifts victims if nothing is free and `pricing` allows. */
bool spot_place(Plan *plan, Replica *replica, Pricing pricing);
