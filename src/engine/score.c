#include "engine/score.h"

#include <math.h>

#include "engine/cells.h"
#include "engine/mix.h"

/* Worth is compared to a tenth of its unit, so that rounding errors leave ties as ties. */
static const double WORTH_STEPS = 10;

/* The work of other teams' borrowers that the cell's later jobs would put at risk. */
static int64_t work_at_risk(const Plan *plan, const Bank *bank, const Cell *cell)
{
    int64_t wanted_milli = cells_spare(cell).gpu_milli - bank->idle_milli[SOON];
    if (wanted_milli <= 0)
        return 0;
    int64_t work = 0;
    EACH(Replica, replica, bank->node->replicas) {
        const Job *job = replica->job;
        if (!job->counted || job->tier != TIER_BORROWED || job->pool != bank->pool)
            continue;
        Millis unsaved = job->phase == PHASE_RUNNING ? plan->engine->now - job->saved_at : 0;
        if (job->team == plan->job->team)
            wanted_milli -= replica->set->each.gpu_milli;
        else
            work += replica->set->each.gpu_milli * (1 + unsaved / SECOND_MS);
    }
    return wanted_milli > 0 ? work : 0;
}

/* If the job would sit in another team's cell, where that team's next job goes: how much of its
 * guarantee that team has left. Otherwise UNLIMITED. */
static int64_t owners_leeway(const Team *team, const Bank *bank, Resources need)
{
    int64_t wanted_milli = 0;
    int64_t leeway_milli = UNLIMITED;
    for (const Cell *cell = bank->cells; cell; cell = cell->next) {
        const Account *owner = cell->account;
        if (!cell->replica_count || owner->team == team || !cells_spare(cell).gpu_milli)
            continue;
        wanted_milli += cells_spare(cell).gpu_milli;
        leeway_milli =
            MIN(leeway_milli, owner->owned_gpus * MILLI - owner->used_milli[TIER_GUARANTEED]);
    }
    bool intrudes = wanted_milli > 0 && bank->idle_milli[SOON] - need.gpu_milli < wanted_milli;
    return intrudes ? leeway_milli : UNLIMITED;
}

static bool may_be_promoted(const Job *job, const Pool *pool)
{
    return job->spec.class == CLASS_STANDARD && account_of(job->team, pool)->owned_gpus > 0;
}

static bool awaits_promotion(const Job *job, const Bank *bank)
{
    return job->counted && job->tier == TIER_BORROWED && job->pool == bank->pool &&
           may_be_promoted(job, bank->pool);
}

/* Of two teams' borrowers on a node, the first to be promoted shuts the other out. */
static bool has_rival(const Job *job, const Bank *bank)
{
    if (!may_be_promoted(job, bank->pool))
        return false;
    EACH(Replica, replica, bank->node->replicas) {
        const Job *other = replica->job;
        if (other->team != job->team && awaits_promotion(other, bank))
            return true;
    }
    return false;
}

static Tenants find_tenants(const Bank *bank)
{
    Tenants tenants = {bank->version, 0, NO_ID, NO_ID};
    for (const Cell *cell = bank->cells; cell; cell = cell->next)
        if (cell->replica_count && cells_spare(cell).gpu_milli > tenants.wanted_milli) {
            tenants.wanted_milli = cells_spare(cell).gpu_milli;
            tenants.owner = cell->account->team->id;
        }
    EACH(Replica, replica, bank->node->replicas)
        if (awaits_promotion(replica->job, bank))
            tenants.rival = replica->job->team->id;
    return tenants;
}

bool score_has_conflict(const Job *job, Bank *bank, Resources need)
{
    if (bank->tenants.version != bank->version)
        bank->tenants = find_tenants(bank);
    const Tenants *tenants = &bank->tenants;
    TeamId team = job->team->id;
    return (tenants->owner != NO_ID && tenants->owner != team &&
            bank->idle_milli[SOON] - need.gpu_milli < tenants->wanted_milli) ||
           (tenants->rival != NO_ID && tenants->rival != team && may_be_promoted(job, bank->pool));
}

/* A guaranteed fraction fills the cards that its cell has before it takes another. */
static bool has_shared_card(const Bank *bank, const Cell *cell, Resources need)
{
    for (size_t i = 0; cell && i < bank->node->card_count; i++)
        if (bank->node->cards[i].cell == cell &&
            bank->node->cards[i].free_milli[SOON] >= need.gpu_milli)
            return true;
    return false;
}

/* A cell that hosts borrowers is filled last, so that it may empty and set their node free. */
static void score_owner(const Plan *plan, const Bank *bank, const Cell *cell, Resources need,
                        Score *score)
{
    score->parts[SCORE_NEW_CARD] = need.gpu_milli % MILLI && !has_shared_card(bank, cell, need);
    int64_t at_risk = work_at_risk(plan, bank, cell);
    bool is_shared = at_risk && cell->replica_count;
    score->parts[SCORE_CELL_LEFT] =
        is_shared ? cell->size.gpu_milli : 1 + cells_spare(cell).gpu_milli;
    score->parts[SCORE_CONFLICT] = at_risk;
}

/* Best is a node with no rival, and worst the cell of an owner that has nowhere else to go. */
static void score_borrower(const Job *job, const Bank *bank, Resources need, Score *score)
{
    int64_t leeway_milli = owners_leeway(job->team, bank, need);
    score->parts[SCORE_CONFLICT] =
        leeway_milli < UNLIMITED ? UNLIMITED - leeway_milli : has_rival(job, bank);
}

/* A fraction comes out of a card that has `card_milli` free. */
static double worth_after(const Mix *mix, Stock stock, Resources need, int64_t card_milli)
{
    stock.cpu_milli = MAX(stock.cpu_milli - (double)need.cpu_milli, STOCK_TRACE);
    stock.memory_mib = MAX(stock.memory_mib - (double)need.memory_mib, STOCK_TRACE);
    if (need.gpu_milli % MILLI) {
        stock.cards_milli -= mix_card_worth(mix, card_milli);
        stock.cards_milli += mix_card_worth(mix, card_milli - need.gpu_milli);
        stock.whole_cards -= card_milli == MILLI;
    } else {
        stock.cards_milli = MAX(stock.cards_milli - (double)need.gpu_milli, 0);
        stock.whole_cards -= need.gpu_milli / MILLI;
    }
    return mix_worth(mix, &stock);
}

/* Returns the worth that the best card leaves. */
static double choose_card(const Mix *mix, Stock stock, Resources need, const Bank *bank,
                          const Cell *cell, Score *score)
{
    bool shares = has_shared_card(bank, cell, need);
    double most = 0;
    const Card *best = NULL;
    for (size_t i = 0; i < bank->node->card_count; i++) {
        const Card *card = &bank->node->cards[i];
        int64_t free_milli = card->free_milli[SOON];
        if (card->bank != bank || free_milli < need.gpu_milli ||
            (best && free_milli == best->free_milli[SOON]) ||
            (cell && (shares ? card->cell != cell : !cells_may_use_card(cell, card))))
            continue;
        double worth = worth_after(mix, stock, need, free_milli);
        if (!best || worth > most || (worth == most && free_milli < best->free_milli[SOON])) {
            most = worth;
            best = card;
            score->card = (int32_t)i;
        }
    }
    return most;
}

Score score_untied_cell(Resources need, const Cell *cell)
{
    return (Score){{[SCORE_NEW_CARD] = need.gpu_milli % MILLI != 0,
                    [SCORE_CELL_LEFT] = 1 + cell->size.gpu_milli},
                   NO_ID};
}

Score score_neighbours(const Plan *plan, Resources need, const Bank *bank, const Cell *cell)
{
    Score score = {.card = NO_ID};
    if (cell)
        score_owner(plan, bank, cell, need, &score);
    else if (bank)
        score_borrower(plan->job, bank, need, &score);
    return score;
}

void score_room(const Plan *plan, Resources need, const Node *node, const Bank *bank,
                const Cell *cell, Score *score)
{
    const Mix *mix = plan->engine->mix;
    Stock stock = mix_stock(mix, node, bank);
    double lost = mix_worth(mix, &stock) - (bank && need.gpu_milli % MILLI
                                                ? choose_card(mix, stock, need, bank, cell, score)
                                                : worth_after(mix, stock, need, MILLI));
    if (bank) {
        lost += (double)need.gpu_milli * bank->pool->taste.scarcity;
        score->parts[SCORE_NODE_LEFT] = bank->idle_milli[SOON];
    } else {
        score->parts[SCORE_NODE_LEFT] = node->size.gpu_milli ? 1 + llround(stock.cards_milli) : 0;
    }
    score->parts[SCORE_WORTH_LOST] = llround(lost * WORTH_STEPS);
}
