/* What is taken and free on the nodes, at each horizon. All changes go on the trail. */
#pragma once

#include "engine/state.h"

/* Takes (+1) or frees (-1) the place of a replica, or of all of a job's. */
void space_take(Engine *engine, const Replica *replica, Horizon horizon, int sign);
void space_take_all(Engine *engine, const Job *job, Horizon horizon, int sign);

/* Whether more is taken than there is, of something that the job uses. */
bool space_is_overdrawn(const Job *job, Horizon horizon);

/* Makes a card usable, as part of a bank. */
void space_add_card(Engine *engine, Bank *bank, Card *card);

/* The next bank that has anything idle; the first if `after` is NULL. */
Bank *space_next_idle_bank(const Pool *pool, const Bank *after);
