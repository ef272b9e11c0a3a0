#include "engine/score.h"

#include "engine/cells.h"

static int64_t tightest_card_milli(const Bank *bank, const Cell *cell, int64_t fraction)
{
    int64_t tightest = MILLI;
    for (size_t i = 0; i < bank->node->card_count; i++) {
        const Card *card = &bank->node->cards[i];
        if (card->bank == bank && card->free_milli[SOON] >= fraction &&
            (!cell || card->cell == cell))
            tightest = MIN(tightest, card->free_milli[SOON]);
    }
    return tightest;
}

/* The borrowed GPUs of other teams that the cell's later jobs would have to take. */
static int64_t owner_conflict(const Team *team, const Bank *bank, const Cell *cell)
{
    int64_t conflict = cells_spare(cell).gpu_milli - bank->idle_milli[SOON];
    if (conflict <= 0)
        return 0;
    EACH(Replica, replica, bank->node->replicas) {
        const Job *job = replica->job;
        if (job->team == team && job->counted && job->tier == TIER_BORROWED &&
            job->pool == bank->pool)
            conflict -= replica->set->each.gpu_milli;
    }
    return MAX(conflict, 0);
}

/* Whether the job would sit in another team's cell, where that team's next job goes. */
static int64_t borrower_conflict(const Team *team, const Bank *bank, Resources need)
{
    int64_t wanted_milli = 0;
    for (const Cell *cell = bank->cells; cell; cell = cell->next)
        if (cell->replica_count && cell->account->team != team)
            wanted_milli += cells_spare(cell).gpu_milli;
    return wanted_milli > 0 && bank->idle_milli[SOON] - need.gpu_milli < wanted_milli;
}

static int64_t idle_on_node(const Node *node)
{
    int64_t milli = 0;
    for (size_t i = 0; i < node->card_count; i++)
        milli += node->cards[i].bank ? MAX(node->cards[i].free_milli[SOON], 0) : 0;
    return milli;
}

Score score_spot(const Plan *plan, Resources need, const Node *node, const Bank *bank,
                 const Cell *cell)
{
    Score score = {0};
    if (!bank) {
        /* With no GPU of its own, it goes where its CPUs leave the fewest GPUs unfed. */
        score.parts[SCORE_NODE_LEFT] = node->size.gpu_milli ? 1 + idle_on_node(node) : 0;
        return score;
    }
    const Team *team = plan->job->team;
    if (need.gpu_milli % MILLI)
        score.parts[SCORE_CARD_LEFT] = tightest_card_milli(bank, cell, need.gpu_milli);
    score.parts[SCORE_CELL_LEFT] = cell ? 1 + cells_spare(cell).gpu_milli : 0;
    score.parts[SCORE_CONFLICT] =
        cell ? owner_conflict(team, bank, cell) : borrower_conflict(team, bank, need);
    score.parts[SCORE_NODE_LEFT] = bank->idle_milli[SOON];
    return score;
}

int score_compare(const Score *a, const Score *b)
{
    int order = 0;
    for (ScorePart part = 0; !order && part < SCORE_PART_COUNT; part++)
        order = ORDER(a->parts[part], b->parts[part]);
    return order;
}
