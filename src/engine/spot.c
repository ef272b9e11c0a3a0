#include "engine/spot.h"

#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/closeness.h"
#include "engine/filter.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/resources.h"
#include "engine/score.h"
#include "engine/space.h"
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
} Spot;

typedef struct {
    Plan *plan;
    const PodSet *set;
    bool with_victims;
    size_t sharers;
    Spot best;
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
    return (order ? order : score_compare(&spot->score, &best->score)) < 0;
}

static void consider(Search *search, Node *node, Bank *bank, Cell *cell)
{
    const Plan *plan = search->plan;
    Resources need = search->set->each;
    if (bank && !search->with_victims && bank->idle_milli[SOON] < need.gpu_milli)
        return;
    if (!topology_contains(node, plan->level, plan->domain) || !alone_suits(need, node, bank, cell))
        return;
    Spot spot = {node, bank, cell, {plan->ready_at}};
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
    spot.score = score_spot(plan, need, node, bank, cell);
    /* What victims have is not part of the stock, so its worth would mislead. */
    if (victims)
        spot.score.parts[SCORE_WORTH_LOST] = 0;
    if (!is_better(&spot, &search->best))
        return;
    Trial trial = {plan->engine, plan->job, plan->means == MEANS_FREE, victims, plan->pool};
    if (!filter_allows(&trial, node, search->set) || (cell && !can_move(search, cell, bank)))
        return;
    g_clear_pointer(&search->best.victims, g_ptr_array_unref);
    search->best = spot;
    search->best.victims = g_steal_pointer(&victims);
}

static Bank *next_bank(const Search *search, Bank *after)
{
    const Pool *pool = search->plan->pool;
    if (!search->with_victims && search->set->each.gpu_milli)
        return space_next_idle_bank(pool, after);
    Bank *next = after ? after + 1 : pool->banks;
    return next == pool->banks + pool->bank_count ? NULL : next;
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

static void search_cells(Search *search)
{
    const Account *account = account_of(search->plan->job->team, search->plan->pool);
    Resources need = search->set->each;
    /* A fraction may find room on a card that the cell has already. */
    need.gpu_milli -= need.gpu_milli % MILLI;
    const Cell *tried = NULL;
    for (size_t i = 0; i < account->cells.count; i++) {
        Cell *cell = &account->cells.items[i];
        if (!resources_fit(need, cells_spare(cell)))
            continue;
        if (cell->replica_count) {
            consider(search, cell->home->node, cell->home, cell);
        } else if (!tried || resources_compare(cell->size, tried->size)) {
            tried = cell;
            search->refused_count = 0;
            for (Bank *bank = NULL; (bank = next_bank(search, bank));)
                if (resources_fit(cell->size, resources_minus(bank->size, bank->tied)))
                    consider(search, bank->node, bank, nearest_alike(cell, bank));
        }
    }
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
        for (Bank *bank = NULL; (bank = next_bank(search, bank));)
            consider(search, bank->node, bank, NULL);
    }
}

static void pick_cards(const Plan *plan, const Spot *spot, Resources need, int32_t *cards)
{
    Room room;
    room_at(&room, plan, spot);
    avoid_drains(&room, plan, spot->node, need);
    closeness_narrow(&room, spot->node, need);
    /* Scored again, now that the victims are lifted. */
    int32_t best = score_spot(plan, need, spot->node, spot->bank, spot->cell).card;
    if (best != NO_ID && room.free_milli[best] >= need.gpu_milli)
        cards[0] = best;
    else
        room_take(&room, need, cards);
}

static void occupy(Plan *plan, Replica *replica, const Spot *spot)
{
    Engine *engine = plan->engine;
    for (size_t i = 0; spot->victims && i < spot->victims->len; i++)
        victims_lift(plan, g_ptr_array_index(spot->victims, i));
    plan->worth_lost += spot->score.parts[SCORE_WORTH_LOST];
    int32_t cards[MOST_GPUS_PER_NODE] = {0};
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
