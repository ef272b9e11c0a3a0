/* Guaranteed work inside a private cluster: what fits, and which cell it is in.
 * All changes go on the trail. */
#pragma once

#include "engine/resources.h"

static inline Cell *cells_end(Cells cells)
{
    return cells.count ? cells.items + cells.count : cells.items;
}

/* By team, then largest first, then the last to end. No bank may list them meanwhile. */
void cells_sort(Cells cells);

/* Whether the job would fit in these cells if they were empty. */
bool cells_could_hold(const Engine *engine, Cells cells, const Job *job);

/* The same for its team's cells, in any pool that it accepts. */
bool cells_could_hold_anywhere(const Engine *engine, const Job *job);

/* Whether it fits beside the guaranteed work that the account has now. */
bool cells_have_room(const Engine *engine, const Account *account, const Job *job);

/* What the cell has left. Part-used cards are not in it: see cells_may_use_card(). */
static inline Resources cells_spare(const Cell *cell)
{
    return resources_minus(cell->size, cell->used);
}

bool cells_may_use_card(const Cell *cell, const Card *card);

/* Moves the smallest untied cell that the job may enter, and that has `need`, to the bank; NULL if
 * none can go. */
Cell *cells_bring(Engine *engine, const Job *job, Bank *bank, Resources need);

/* Keeps a cell where it is (+1), as a replica in it would, or lets go of it (-1). */
void cells_pin(Engine *engine, Cell *cell, int sign);

/* The replica must be placed at the cell's home. */
void cells_enter(Engine *engine, Replica *replica, Cell *cell);
void cells_leave(Engine *engine, Job *job);

/* Finds cells for all of a job's replicas where they stand, or changes nothing. */
bool cells_enter_in_place(Engine *engine, Job *job);

/* Whether the job is within what its team owns, beside the guaranteed work that is charged. */
bool cells_are_within_guarantee(const Engine *engine, const Account *account, const Job *job);

/* The bank of the job's pool on a replica's node, or NULL if guaranteed work can't be there. */
Bank *cells_bank_under(const Replica *replica);

/* Changes the tier of a counted job, which stays where it is. */
bool cells_promote(Engine *engine, Job *job);
void cells_demote(Engine *engine, Job *job);
