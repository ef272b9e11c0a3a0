/* Guarantees are dealt first and bookings from what is left, so a booking changes no private
 * cluster. What later bookings will need goes to the root, which never uses it: with homes kept for
 * those cells, owners can't scatter over the nodes that the bookings must have. */
#include "engine/allot.h"

#include "engine/bookings.h"
#include "engine/deal.h"
#include "engine/homes.h"
#include "engine/resources.h"
#include "engine/team.h"
#include "engine/usage.h"

typedef struct {
    Bank *bank;
    Resources size;
} Lot;

typedef struct {
    Engine *engine;
    Pool *pool;
    GArray *lots;  /* of Lot, largest first */
    GArray *rooms; /* of int64_t: the GPUs left of each */
    GArray *cells; /* each has the bank that it was cut from as its home, but isn't housed yet */
} Cutting;

static int larger_lot_first(const void *a, const void *b)
{
    return resources_compare(((const Lot *)b)->size, ((const Lot *)a)->size);
}

static int by_team_then_larger_first(const void *left, const void *right)
{
    const Cell *a = left;
    const Cell *b = right;
    int order = ORDER(a->account->team->id, b->account->team->id);
    return order ? order : resources_compare(b->size, a->size);
}

static void list_lots(Cutting *cutting, Occasion occasion)
{
    const Pool *pool = cutting->pool;
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        Resources installed = resources_share(bank->node->size, bank->installed_gpus);
        Lot lot = {bank, occasion == WHEN_IDLE ? installed : bank->size};
        g_array_append_val(cutting->lots, lot);
    }
    g_array_sort(cutting->lots, larger_lot_first);
    for (size_t i = 0; i < cutting->lots->len; i++) {
        int64_t gpus = g_array_index(cutting->lots, Lot, i).size.gpu_milli / MILLI;
        g_array_append_val(cutting->rooms, gpus);
    }
}

/* On a pool's only node a team's pieces always lie together, so one job may span them. Elsewhere,
 * others' jobs could leave no node with room for them all. Returns the GPUs of the one removed. */
static int64_t take_earlier_piece(Cutting *cutting, const Account *account)
{
    for (guint i = 0; cutting->pool->bank_count == 1 && i < cutting->cells->len; i++) {
        Cell cell = g_array_index(cutting->cells, Cell, i);
        if (cell.account == account) {
            g_array_remove_index(cutting->cells, i);
            return cell.size.gpu_milli / MILLI;
        }
    }
    return 0;
}

/* `owners` has the Team for each Piece.owner. */
static void cut(Cutting *cutting, const GArray *pieces, const GPtrArray *owners)
{
    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        const Lot *from = &g_array_index(cutting->lots, Lot, piece->node);
        Account *account = account_of(g_ptr_array_index(owners, piece->owner), cutting->pool);
        int64_t gpus = piece->gpus + take_earlier_piece(cutting, account);
        Cell cell = {.account = account,
                     .size = resources_share(from->size, gpus),
                     .whole_node = gpus * MILLI == from->size.gpu_milli,
                     .home = from->bank};
        g_array_append_val(cutting->cells, cell);
    }
}

static void cut_guarantees(Cutting *cutting, int64_t gpus)
{
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(Shape));
    EACH(Team, team, cutting->engine->teams) {
        g_array_append_val(owned, account_of(team, cutting->pool)->promised_gpus);
        g_array_append_val(shapes, account_of(team, cutting->pool)->shape);
    }
    deal_shrink(owned, gpus);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    deal_shapes(shapes, owned, cutting->rooms, pieces);
    deal_pieces(owned, cutting->rooms, pieces);
    deal_join(pieces);
    cut(cutting, pieces, cutting->engine->teams);
}

static void cut_bookings(Cutting *cutting)
{
    Engine *engine = cutting->engine;
    Pool *pool = cutting->pool;
    int64_t later_gpus = bookings_allot(engine, pool);
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (size_t i = 0; i < engine->bookings->len; i++) {
        const Booked *booked = &g_array_index(engine->bookings, Booked, i);
        if (booked->spec.pool != pool->id)
            continue;
        Team *team = team_at(engine, booked->spec.team);
        account_of(team, pool)->booked_gpus += booked->gpus;
        for (const Team *above = team; above->parent; above = above->parent)
            account_of(above, pool)->family_booked_gpus += booked->gpus;
        g_array_append_val(owned, booked->gpus);
        g_ptr_array_add(owners, team);
    }
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    deal_pieces(owned, cutting->rooms, pieces);
    cut(cutting, pieces, owners);

    g_array_append_val(g_array_set_size(owned, 0), later_gpus);
    g_ptr_array_insert(owners, 0, engine->root);
    deal_pieces(owned, cutting->rooms, g_array_set_size(pieces, 0));
    cut(cutting, pieces, owners);
}

/* From the banks as they are or, WHEN_IDLE, as they would be if all were well and nothing booked.
 */
static Cells deal_cells(Engine *engine, Pool *pool, Occasion occasion)
{
    g_autoptr(GArray) lots = g_array_new(FALSE, FALSE, sizeof(Lot));
    g_autoptr(GArray) rooms = g_array_new(FALSE, FALSE, sizeof(int64_t));
    Cutting cutting = {engine, pool, lots, rooms, g_array_new(TRUE, FALSE, sizeof(Cell))};
    list_lots(&cutting, occasion);
    cut_guarantees(&cutting, occasion == WHEN_IDLE ? pool->gpus : pool->healthy_gpus);
    if (occasion == AT_PRESENT)
        cut_bookings(&cutting);
    g_array_sort(cutting.cells, by_team_then_larger_first);
    size_t count = cutting.cells->len;
    return (Cells){(Cell *)(void *)g_array_free(cutting.cells, FALSE), count};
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
    pool->promised_cells = deal_cells(engine, pool, WHEN_IDLE);
    for (size_t i = 0; i < pool->promised_cells.count; i++)
        hand_over(&pool->promised_cells.items[i], WHEN_IDLE);
    pool->cells = deal_cells(engine, pool, AT_PRESENT);
    for (size_t i = 0; i < pool->cells.count; i++)
        hand_over(&pool->cells.items[i], AT_PRESENT);
    homes_assign(engine, pool);
    EACH(Team, team, engine->teams) {
        for (Occasion occasion = 0; occasion < OCCASION_COUNT; occasion++)
            usage_update_withheld(engine, account_of(team, pool), occasion);
        team_set_changed(engine, team);
    }
}
