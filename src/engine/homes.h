/* Where cells are at home. A cell may go to any bank that leaves a home for all the others; that
 * check is what keeps one team's scattering from taking a whole node from another.
 * All changes go on the trail. */
#pragma once

#include "engine/resources.h"

static inline Resources homes_vacancy(const Bank *bank)
{
    return resources_minus(bank->size, bank->housed);
}

/* Makes `bank` the home of an untied cell, moving other untied cells as needed. If they can't all
 * be housed, nothing changes. */
bool homes_move(Engine *engine, Cell *cell, Bank *bank);

/* Packs the untied cells into as few banks as it can. If they can't all be housed, nothing changes.
 */
bool homes_gather(Engine *engine, Pool *pool);

/* Where a cell was before it was dissolved. */
typedef struct {
    TeamId team;
    Resources size;
    bool whole_node;
    Millis ends_at;
    NodeId node;
    bool tied;
} FormerHome;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument */
#define EACH_FORMER_HOME(former, array) \
    for (const FormerHome *former = (array) && (array)->len ? (const void *)(array)->data : NULL; \
         former && former != &g_array_index(array, FormerHome, (array)->len); former++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A FormerHome for each of the pool's cells. The caller frees the array. */
GArray *homes_describe(const Pool *pool);

/* Houses the newly dealt cells of guarantees, which name the banks that they were cut from. Each
 * goes where its like was before if all can, so that the work which ran in them fits again.
 * `formers` may be NULL. */
void homes_assign(Engine *engine, Pool *pool, const GArray *formers);

/* With no check, for an arrangement that is known to fit. `bank` may be NULL for a moment. */
void homes_set(Engine *engine, Cell *cell, Bank *bank);
