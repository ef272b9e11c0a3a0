#include "engine/spot.h"

#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/closeness.h"
#include "engine/filter.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/resources.h"
#include "engine/score.h"
#include "engine/sieve.h"
#include "engine/space.h"
#include "engine/stakes.h"
#include "engine/tenure.h"
#include "engine/topology.h"

enum {
    REFUSALS_REMEMBERED = 8
};

typedef struct {
    Node *node;
    Bank *bank; /* NULL for a replica with no GPU, outside a cell */
    Cell *cell; /* NULL if borrowed; may still have to move here */
    Cost cost;
    bool runs_into_drain;
    Score score;
    GPtrArray *victims;
    size_t cell_index; /* of the cell being tried: of equal spots, the lowest wins */
} Spot;

typedef struct {
    Plan *plan;
    const PodSet *set;
    bool with_victims;
    size_t sharers;
    size_t cell_index;
    Spot best;
    const Bank *vacant; /* one that is no better than the best, so that its like are neither */
    /* Banks that the cell being tried can't move to. Others in the same state are no different. */
    const Bank *refused[REFUSALS_REMEMBERED];
    size_t refused_count;
} Search;

static void room_at(Room *room, const Plan *plan, const Spot *spot)
{
    room_on_node(room, spot->node, spot->bank, SOON);
    if (plan->means == MEANS_FREE)
        room_narrow(room, spot->node, NOW);
    for (size_t i = 0; spot->cell && i < room->card_count; i++)
        if (!cells_may_use_card(spot->cell, &spot->node->cards[i]))
            room->free_milli[i] = CARD_BARRED;
}

/* Bars the cards that will be drained before the job's time limit, unless it can't do without them.
 */
static bool avoid_drains(Room *room, const Plan *plan, const Node *node, Resources need)
{
    Millis now = plan->engine->now;
    Millis time_limit = plan->job->spec.time_limit;
    if (!node->drain_count || time_limit >= NEVER)
        return true;
    Room clear = *room;
    bool has_barred = false;
    for (const Drain *drain = node->drains; drain != node->drains + node->drain_count; drain++) {
        bool is_met = now < drain->from && drain->from < now + time_limit;
        has_barred |= is_met;
        for (size_t i = 0; is_met && i < clear.card_count; i++)
            if (drain->gpu == NO_ID || (size_t)drain->gpu == i)
                clear.free_milli[i] = CARD_BARRED;
    }
    if (!room_has_gpus(&clear, need))
        return !has_barred;
    *room = clear;
    return true;
}

static bool can_move(Search *search, Cell *cell, Bank *bank)
{
    if (cell->home == bank)
        return true;
    for (size_t i = 0; i < search->refused_count; i++)
        if (!resources_compare(bank->size, search->refused[i]->size) &&
            !resources_compare(bank->tied, search->refused[i]->tied))
            return false;
    Trail *trail = &search->plan->engine->trail;
    TrailMark mark = trail_begin(trail);
    bool moved = homes_move(search->plan->engine, cell, bank);
    trail_end(trail, mark, false);
    if (!moved && search->refused_count < REFUSALS_REMEMBERED)
        search->refused[search->refused_count++] = bank;
    return moved;
}

static bool is_better(const Spot *spot, const Spot *best)
{
    int order = best->node ? cost_compare(&spot->cost, &best->cost) : -1;
    order = order ? order : ORDER(spot->runs_into_drain, best->runs_into_drain);
    order = order ? order : score_compare(&spot->score, &best->score, SCORE_PART_COUNT);
    return (order ? order : ORDER(spot->cell_index, best->cell_index)) < 0;
}

/* Whether a spot is sure to lose, going by the parts of its score that come before `known`. */
static bool is_outscored(const Search *search, const Score *score, ScorePart known)
{
    const Spot *best = &search->best;
    return best->node && !search->with_victims && !best->runs_into_drain &&
           score_compare(score, &best->score, known) > 0;
}

static void note_if_vacant(Search *search, const Spot *spot)
{
    if (spot->bank && sieve_is_vacant(spot->bank) && !search->with_victims &&
        !spot->runs_into_drain && !spot->score.parts[SCORE_CONFLICT])
        search->vacant = spot->bank;
}

static void consider(Search *search, Node *node, Bank *bank, Cell *cell)
{
    const Plan *plan = search->plan;
    Resources need = search->set->each;
    if (bank && !search->with_victims && bank->idle_milli[SOON] < need.gpu_milli)
        return;
    if (bank && search->with_victims && search->best.node &&
        stakes_are_higher(plan, bank, need, &search->best.cost))
        return;
    if (!topology_contains(node, plan->level, plan->domain) || !alone_suits(need, node, bank, cell))
        return;
    Spot spot = {node, bank, cell, {plan->ready_at}, .cell_index = search->cell_index};
    if (!search->with_victims) {
        spot.score = score_neighbours(plan, need, bank, cell);
        if (is_outscored(search, &spot.score, SCORE_WORTH_LOST))
            return;
    }
    Room room;
    room_at(&room, plan, &spot);
    g_autoptr(GPtrArray) victims = NULL;
    if (!room_fits(&room, need)) {
        Shortage shortage = {node, need, search->sharers,
                             search->best.node ? &search->best.cost : NULL};
        victims = search->with_victims ? victims_choose(plan, &shortage, &room, &spot.cost) : NULL;
        if (!victims)
            return;
    }
    spot.runs_into_drain = !avoid_drains(&room, plan, node, need);
    if (search->with_victims)
        spot.score = score_neighbours(plan, need, bank, cell);
    score_room(plan, need, node, bank, cell, &spot.score);
    /* What victims have is not part of the stock, so its worth would mislead. */
    if (victims)
        spot.score.parts[SCORE_WORTH_LOST] = 0;
    if (!is_better(&spot, &search->best)) {
        note_if_vacant(search, &spot);
        return;
    }
    Trial trial = {plan->engine, plan->job, plan->means == MEANS_FREE, victims, plan->pool};
    if (!filter_allows(&trial, node, search->set) || (cell && !can_move(search, cell, bank)))
        return;
    g_clear_pointer(&search->best.victims, g_ptr_array_unref);
    search->best = spot;
    search->best.victims = g_steal_pointer(&victims);
}

/* NULL stands for all of the pool's. */
static const BankSet *banks_with_room(const Search *search)
{
    int64_t gpu_milli = search->set->each.gpu_milli;
    return gpu_milli && !search->with_victims
               ? sieve_banks(search->plan->pool, VIEW_SOON, gpu_milli)
               : NULL;
}

static Bank *next_bank(const Search *search, const BankSet *banks, const Bank *after)
{
    return sieve_next_unlike(search->plan->pool, banks, after, search->vacant);
}

/* Of the untied cells like this one, the one at home in the bank if there is such a one. */
static Cell *nearest_alike(Cell *cell, const Bank *bank)
{
    Cell *at_home = NULL;
    for (Cell *other = bank->cells; other; other = other->next)
        if (other->account == cell->account && !other->replica_count &&
            !resources_compare(other->size, cell->size))
            at_home = MAX(at_home, other);
    return at_home ? at_home : cell;
}

static void search_untied(Search *search, Cell *cell)
{
    Score at_best = score_untied_cell(search->set->each, cell);
    if (is_outscored(search, &at_best, SCORE_CONFLICT))
        return;
    search->refused_count = 0;
    search->vacant = NULL;
    const BankSet *banks = banks_with_room(search);
    for (Bank *bank = NULL; (bank = next_bank(search, banks, bank));)
        if (resources_fit(cell->size, resources_minus(bank->size, bank->tied)))
            consider(search, bank->node, bank, nearest_alike(cell, bank));
}

/* The cells that are likely to win go first, which may save searching the pool for the others. */
static void search_cells(Search *search)
{
    const Engine *engine = search->plan->engine;
    const Job *job = search->plan->job;
    Cells cells = account_of(job->team, search->plan->pool)->cells;
    Resources need = search->set->each;
    /* A fraction may find room on a card that the cell has already. */
    need.gpu_milli -= need.gpu_milli % MILLI;
    for (search->cell_index = 0; search->cell_index < cells.count; search->cell_index++) {
        Cell *cell = &cells.items[search->cell_index];
        if (cell->replica_count && resources_fit(need, cells_spare(cell)) &&
            tenure_allows(engine, cell, job))
            consider(search, cell->home->node, cell->home, cell);
    }
    Cell *first_of_size = NULL;
    for (size_t i = cells.count; i-- > 0;) {
        Cell *cell = &cells.items[i];
        if (!cell->replica_count) {
            first_of_size = cell;
            search->cell_index = i;
        }
        if (!first_of_size || (i && !resources_compare(cell->size, cell[-1].size)))
            continue;
        if (resources_fit(need, cell->size) && tenure_allows(engine, first_of_size, job))
            search_untied(search, first_of_size);
        first_of_size = NULL;
    }
    search->cell_index = cells.count;
}

static void search_to_borrow(Search *search)
{
    const Plan *plan = search->plan;
    const BankSet *banks = search->with_victims ? plan->clearable : banks_with_room(search);
    search->vacant = NULL;
    const Score in_conflict = {.parts[SCORE_CONFLICT] = 1};
    for (Bank *bank = NULL; (bank = next_bank(search, banks, bank));)
        if (!is_outscored(search, &in_conflict, SCORE_WORTH_LOST) ||
            !score_has_conflict(plan->job, bank, search->set->each))
            consider(search, bank->node, bank, NULL);
}

static void search_everywhere(Search *search)
{
    const Plan *plan = search->plan;
    bool guaranteed = plan->tier == TIER_GUARANTEED;
    if (guaranteed)
        search_cells(search);
    if (!search->set->each.gpu_milli) {
        /* Outside its cells, a guaranteed job must not stand in the way of anyone's GPUs. */
        EACH(Node, node, plan->engine->nodes)
            if (!node->closed && job_accepts_node(plan->engine, plan->job, node) &&
                !(guaranteed && node->size.gpu_milli))
                consider(search, node, NULL, NULL);
    } else if (!guaranteed) {
        search_to_borrow(search);
    }
}

static void pick_cards(const Plan *plan, const Spot *spot, Resources need, int32_t *cards)
{
    Room room;
    room_at(&room, plan, spot);
    avoid_drains(&room, plan, spot->node, need);
    closeness_narrow(&room, spot->node, need);
    /* Scored again, now that the victims are lifted. */
    Score score = {.card = NO_ID};
    if (need.gpu_milli % MILLI)
        score_room(plan, need, spot->node, spot->bank, spot->cell, &score);
    if (score.card != NO_ID && room.free_milli[score.card] >= need.gpu_milli)
        cards[0] = score.card;
    else
        room_take(&room, need, cards);
}

static void occupy(Plan *plan, Replica *replica, const Spot *spot)
{
    Engine *engine = plan->engine;
    for (size_t i = 0; spot->victims && i < spot->victims->len; i++)
        victims_lift(plan, g_ptr_array_index(spot->victims, i));
    plan->worth_lost += spot->score.parts[SCORE_WORTH_LOST];
    int32_t cards[MOST_GPUS_PER_NODE];
    pick_cards(plan, spot, replica->set->each, cards);
    Job *job = plan->job;
    TRAIL_SET(&engine->trail, job->placing_order[job->placed_count], replica - job->replicas);
    TRAIL_ADD(&engine->trail, job->placed_count, 1);
    TRAIL_SET(&engine->trail, replica->node, spot->node);
    for (size_t i = 0; i < replica->card_count; i++)
        TRAIL_SET(&engine->trail, replica->cards[i], cards[i]);
    space_take(engine, replica, SOON, 1);
    if (plan->means == MEANS_FREE)
        space_take(engine, replica, NOW, 1);
    if (spot->cell) {
        bool at_home = spot->cell->home == spot->bank || homes_move(engine, spot->cell, spot->bank);
        g_assert(at_home);
        cells_enter(engine, replica, spot->cell);
    }
}

bool spot_place(Plan *plan, Replica *replica, Pricing pricing)
{
    Search search = {.plan = plan,
                     .set = replica->set,
                     .sharers = pricing == SHARED_PRICE ? plan->job->replica_count : 1};
    search_everywhere(&search);
    if (!search.best.node && pricing != NO_NEW_VICTIMS) {
        search.with_victims = true;
        search_everywhere(&search);
    }
    if (search.best.node)
        occupy(plan, replica, &search.best);
    g_clear_pointer(&search.best.victims, g_ptr_array_unref);
    return search.best.node;
}
