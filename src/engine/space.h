/* What is taken and free on the nodes, at each horizon. All changes go on the trail. */
#pragma once

#include "engine/state.h"

/* Takes (+1) or frees (-1) the place of a replica, or of all of a job's. */
void space_take(Engine *engine, const Replica *replica, Horizon horizon, int sign);
void space_take_all(Engine *engine, const Job *job, Horizon horizon, int sign);

/* Whether more is taken than there is, of something that the job uses. */
bool space_is_overdrawn(const Job *job, Horizon horizon);

/* Notes (+1) that an opportunistic job could be made to free its place, or forgets it (-1). */
void space_mark_opportunistic(Engine *engine, const Job *job, int sign);

/* For a change in the job that takes no space, but matters to its neighbours. */
void space_note_change(Engine *engine, const Job *job);

/* Counts what is free in a new bank, whose usable cards name it. */
void space_add_bank(Engine *engine, Bank *bank);

/* CPUs and memory that are taken, or freed if negative, at both horizons and by no job. */
void space_add_load(Engine *engine, Node *node, Resources load);
