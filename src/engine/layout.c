#include "engine/layout.h"

#include "engine/cells.h"
#include "engine/deal.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/lifecycle.h"
#include "engine/resettle.h"
#include "engine/resources.h"
#include "engine/space.h"
#include "engine/usage.h"

void layout_free(Pool *pool)
{
    g_free(pool->banks);
    g_free(pool->idle_banks);
    g_free(pool->cells.items);
    g_free(pool->promised_cells.items);
    *pool = (Pool){.id = pool->id,
                   .stale = true,
                   .told_shortfall = pool->told_shortfall,
                   .spec = pool->spec,
                   .taste = pool->taste};
}

void layout_dissolve(Engine *engine, Pool *pool)
{
    if (pool->stale)
        return;
    g_autoptr(GPtrArray) claims = job_tree_list(engine->claims);
    EACH(Job, claim, claims)
        if (claim->pool == pool)
            lifecycle_drop_claim(engine, claim);
    EACH(Team, team, engine->teams) {
        Job *job;
        EACH_JOB(job, team->placed[TIER_GUARANTEED])
            if (job->pool == pool)
                cells_leave(engine, job);
        account_of(team, pool)->cells = account_of(team, pool)->promised_cells = (Cells){0};
    }
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++)
        for (size_t i = 0; i < bank->node->card_count; i++)
            if (bank->node->cards[i].bank == bank)
                bank->node->cards[i].bank = NULL;
    layout_free(pool);
}

/* Also notes when that next changes. */
static bool is_drained(const Engine *engine, Pool *pool, const Node *node, size_t card)
{
    bool drained = false;
    for (size_t i = 0; i < node->drain_count; i++) {
        const Drain *drain = &node->drains[i];
        if ((drain->gpu != NO_ID && (size_t)drain->gpu != card) || drain->until <= engine->now)
            continue;
        bool has_begun = drain->from <= engine->now;
        drained |= has_begun;
        pool->changes_at = MIN(pool->changes_at, has_begun ? drain->until : drain->from);
    }
    return drained;
}

static void add_bank(Engine *engine, Pool *pool, Node *node)
{
    Bank *bank = &pool->banks[pool->bank_count];
    *bank = (Bank){.node = node, .pool = pool};
    int64_t usable = 0;
    for (size_t i = 0; i < node->card_count; i++) {
        Card *card = &node->cards[i];
        if (card->spec.pool != pool->id)
            continue;
        bank->installed_gpus++;
        bool works = !node->closed && !card->spec.failed;
        card->drained = is_drained(engine, pool, node, i) && works;
        pool->drained_gpus += card->drained;
        if (works && !card->drained) {
            space_add_card(engine, bank, card);
            usable++;
        }
    }
    bank->size = resources_share(node->size, usable);
    pool->bank_count += bank->installed_gpus > 0;
    pool->gpus += bank->installed_gpus;
    pool->healthy_gpus += usable;
    pool->widest_gpus = MAX(pool->widest_gpus, bank->installed_gpus);
}

typedef struct {
    Bank *bank;
    Resources size;
} Lot;

static int larger_lot_first(const void *a, const void *b)
{
    return resources_compare(((const Lot *)b)->size, ((const Lot *)a)->size);
}

static int by_team_then_larger_first(const void *left, const void *right,
                                     void *unused G_GNUC_UNUSED)
{
    const Cell *a = left;
    const Cell *b = right;
    int order = ORDER(a->account->team->id, b->account->team->id);
    return order ? order : resources_compare(b->size, a->size);
}

/* Deals the banks as they are, or as they would be if all were well. Each cell notes the bank
 * that it was cut from as its home, but isn't housed there yet. */
static Cells deal_cells(const Engine *engine, const Pool *pool, bool all_well)
{
    g_autoptr(GArray) lots = g_array_new(FALSE, FALSE, sizeof(Lot));
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        Resources installed = resources_share(bank->node->size, bank->installed_gpus);
        Lot item = {bank, all_well ? installed : bank->size};
        g_array_append_val(lots, item);
    }
    g_array_sort(lots, larger_lot_first);
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (size_t i = 0; i < lots->len; i++) {
        int64_t gpus = g_array_index(lots, Lot, i).size.gpu_milli / MILLI;
        g_array_append_val(sizes, gpus);
    }
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    EACH(Team, team, engine->teams)
        g_array_append_val(owned, account_of(team, pool)->promised_gpus);
    deal_shrink(owned, all_well ? pool->gpus : pool->healthy_gpus);

    g_autoptr(GArray) pieces = deal_pieces(owned, sizes);
    Cells cells = {g_new0(Cell, pieces->len + 1), pieces->len};
    for (size_t i = 0; i < cells.count; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        const Lot *from = &g_array_index(lots, Lot, piece->node);
        cells.items[i] = (Cell){.account = account_of(team_at(engine, piece->owner), pool),
                                .size = resources_share(from->size, piece->gpus),
                                .whole_node = piece->gpus * MILLI == from->size.gpu_milli,
                                .home = from->bank};
    }
    g_qsort_with_data(cells.items, (int)cells.count, sizeof(Cell), by_team_then_larger_first, NULL);
    return cells;
}

static void extend_slice(Cells *slice, Cell *cell)
{
    if (!slice->count++)
        slice->items = cell;
}

static void add_to_families(const Cell *cell, Occasion occasion)
{
    for (Team *team = cell->account->team; team->parent; team = team->parent)
        account_of(team, cell->account->pool)->family_gpus[occasion] +=
            cell->size.gpu_milli / MILLI;
}

static void hand_out_cells(Engine *engine, Pool *pool)
{
    EACH(Team, team, engine->teams) {
        Account *account = account_of(team, pool);
        account->owned_gpus = account->family_gpus[AT_PRESENT] = account->family_gpus[WHEN_IDLE] =
            0;
        pool->promised_gpus += account->promised_gpus;
    }
    pool->promised_cells = deal_cells(engine, pool, true);
    for (size_t i = 0; i < pool->promised_cells.count; i++) {
        Cell *cell = &pool->promised_cells.items[i];
        extend_slice(&cell->account->promised_cells, cell);
        add_to_families(cell, WHEN_IDLE);
    }
    pool->cells = deal_cells(engine, pool, false);
    for (size_t i = 0; i < pool->cells.count; i++) {
        Cell *cell = &pool->cells.items[i];
        extend_slice(&cell->account->cells, cell);
        homes_set(engine, cell, g_steal_pointer(&cell->home));
        cell->account->owned_gpus += cell->size.gpu_milli / MILLI;
        add_to_families(cell, AT_PRESENT);
    }
    EACH(Team, team, engine->teams) {
        usage_update_withheld(engine, account_of(team, pool), AT_PRESENT);
        usage_update_withheld(engine, account_of(team, pool), WHEN_IDLE);
        team->changed = true;
    }
}

static void tell_shortfall(Engine *engine, Pool *pool)
{
    int64_t shortfall = MAX(pool->promised_gpus - pool->healthy_gpus, 0);
    if (shortfall == pool->told_shortfall)
        return;
    pool->told_shortfall = shortfall;
    Reason reason = reason_new(REASON_SHORTFALL);
    reason.pool = pool->id;
    reason.wanted = pool->promised_gpus * MILLI;
    reason.available = pool->healthy_gpus * MILLI;
    lifecycle_tell(engine, DECISION_SHORTFALL, NULL, reason);
}

void layout_refresh(Engine *engine)
{
    EACH(Pool, pool, engine->pools) {
        if (pool->changes_at <= engine->now)
            layout_dissolve(engine, pool);
        if (!pool->stale)
            continue;
        pool->stale = false;
        pool->changes_at = NEVER;
        pool->bank_count = 0;
        pool->banks = g_new(Bank, engine->nodes->len + 1);
        pool->idle_banks = g_new0(uint64_t, engine->nodes->len / 64 + 1);
        EACH(Node, node, engine->nodes)
            add_bank(engine, pool, node);
        hand_out_cells(engine, pool);
        tell_shortfall(engine, pool);
        resettle_pool(engine, pool);
        engine->round++;
    }
}
