/* Looks after the jobs that have a place and wait for it to empty. */
#pragma once

#include "engine/state.h"

/* Starts the claims of this tier that can start, and gives notice for those whose time has come.
 * False if nothing changed. */
bool claims_settle(Engine *engine, Tier tier);

/* Stops counting on victims that have outlived their deadline. Their claimants look again. */
void claims_give_up_on_overdue(Engine *engine);

Millis claims_next_timer(const Engine *engine);
