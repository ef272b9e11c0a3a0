/* Which of several places that cost the same is the best for the work still to come. */
#pragma once

#include "engine/plan.h"

/* In order of importance. Lower is better. */
typedef enum {
    SCORE_NEW_CARD,   /* a guaranteed fraction would take a further card of its cell */
    SCORE_CELL_LEFT,  /* of the cell, so that the team's whole nodes stay whole */
    SCORE_CONFLICT,   /* owners and borrowers who would want the same GPUs later */
    SCORE_WORTH_LOST, /* see mix.h */
    SCORE_NODE_LEFT,  /* idle GPUs, so that the cluster's whole nodes stay whole */
    SCORE_PART_COUNT,
} ScorePart;

typedef struct {
    int64_t parts[SCORE_PART_COUNT];
    int32_t card; /* the one that a fraction should take, or NO_ID */
} Score;

/* A score is made in two steps, since the first often decides and the second is dear. This one has
 * the parts before SCORE_WORTH_LOST. `bank` and `cell` may be NULL. */
Score score_neighbours(const Plan *plan, Resources need, const Bank *bank, const Cell *cell);
void score_room(const Plan *plan, Resources need, const Node *node, const Bank *bank,
                const Cell *cell, Score *score);

/* Whether a borrower is sure to have a conflict in the bank. Far cheaper than a score. */
bool score_has_conflict(const Job *job, Bank *bank, Resources need);

/* The parts before SCORE_CONFLICT, which are the same wherever the cell goes. */
Score score_untied_cell(Resources need, const Cell *cell);

/* By the parts before `end`. */
static inline int score_compare(const Score *a, const Score *b, ScorePart end)
{
    int order = 0;
    for (ScorePart part = 0; !order && part < end; part++)
        order = ORDER(a->parts[part], b->parts[part]);
    return order;
}
