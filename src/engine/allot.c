/* Guarantees are dealt first and bookings from what is left, so a booking changes no private
 * cluster. */
#include "engine/allot.h"

#include "engine/booked_cells.h"
#include "engine/cells.h"
#include "engine/deal.h"
#include "engine/homes.h"
#include "engine/resources.h"
#include "engine/team.h"
#include "engine/usage.h"

typedef struct {
    Bank *bank;
    Resources size;
} Lot;

static int larger_lot_first(const void *a, const void *b)
{
    return resources_compare(((const Lot *)b)->size, ((const Lot *)a)->size);
}

/* Largest first. */
static GArray *list_lots(const Pool *pool, Occasion occasion)
{
    GArray *lots = g_array_new(FALSE, FALSE, sizeof(Lot));
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        Resources installed = resources_share(bank->node->size, bank->installed_gpus);
        Lot lot = {bank, occasion == WHEN_IDLE ? installed : bank->size};
        g_array_append_val(lots, lot);
    }
    g_array_sort(lots, larger_lot_first);
    return lots;
}

static GArray *deal_guarantees(const Engine *engine, const Pool *pool, const GArray *lots,
                               int64_t gpus)
{
    g_autoptr(GArray) rooms = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (size_t i = 0; i < lots->len; i++)
        g_array_append_vals(rooms, &(int64_t){g_array_index(lots, Lot, i).size.gpu_milli / MILLI},
                            1);
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(Shape));
    EACH(Team, team, engine->teams) {
        g_array_append_val(owned, account_of(team, pool)->promised_gpus);
        g_array_append_val(shapes, account_of(team, pool)->shape);
    }
    deal_shrink(owned, gpus);
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    deal_shapes(shapes, owned, rooms, pieces);
    deal_pieces(owned, rooms, pieces);
    deal_join(pieces);
    return pieces;
}

/* From the banks as they are or, WHEN_IDLE, as they would be if all were well. Each cell has the
 * bank that it was cut from as its home, but isn't housed yet. */
static Cells cut_cells(const Engine *engine, const Pool *pool, Occasion occasion)
{
    g_autoptr(GArray) lots = list_lots(pool, occasion);
    g_autoptr(GArray) pieces = deal_guarantees(
        engine, pool, lots, occasion == WHEN_IDLE ? pool->gpus : pool->healthy_gpus);
    Cells cells = {g_new(Cell, pieces->len), pieces->len};
    for (size_t i = 0; i < cells.count; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        const Lot *from = &g_array_index(lots, Lot, piece->node);
        cells.items[i] = (Cell){.account = account_of(team_at(engine, piece->owner), pool),
                                .size = resources_share(from->size, piece->gpus),
                                .whole_node = piece->gpus * MILLI == from->size.gpu_milli,
                                .ends_at = NEVER,
                                .home = from->bank};
    }
    cells_sort(cells);
    return cells;
}

static void hand_over(Cell *cell, Occasion occasion)
{
    Account *account = cell->account;
    if (!account->team->parent)
        return;
    Cells *slice = occasion == WHEN_IDLE ? &account->promised_cells : &account->cells;
    if (!slice->count++)
        slice->items = cell;
    int64_t gpus = cell->size.gpu_milli / MILLI;
    account->owned_gpus += occasion == AT_PRESENT ? gpus : 0;
    for (Team *team = account->team; team->parent; team = team->parent)
        account_of(team, account->pool)->family_gpus[occasion] += gpus;
}

void allot_cells(Engine *engine, Pool *pool)
{
    EACH(Team, team, engine->teams) {
        Account *account = account_of(team, pool);
        account->booking_has_ended = false;
        account->owned_gpus = account->booked_gpus = account->family_booked_gpus = 0;
        account->family_gpus[AT_PRESENT] = account->family_gpus[WHEN_IDLE] = 0;
        pool->promised_gpus += account->promised_gpus;
    }
    pool->promised_cells = cut_cells(engine, pool, WHEN_IDLE);
    for (size_t i = 0; i < pool->promised_cells.count; i++)
        hand_over(&pool->promised_cells.items[i], WHEN_IDLE);
    pool->cells = cut_cells(engine, pool, AT_PRESENT);
    g_autoptr(GArray) formers = g_steal_pointer(&pool->former_homes);
    homes_assign(engine, pool, formers);
    booked_cells_add(engine, pool, formers);
    for (size_t i = 0; i < pool->cells.count; i++)
        hand_over(&pool->cells.items[i], AT_PRESENT);
    EACH(Team, team, engine->teams) {
        for (Occasion occasion = 0; occasion < OCCASION_COUNT; occasion++)
            usage_update_withheld(engine, account_of(team, pool), occasion);
        team_set_changed(engine, team);
    }
}
