/* A booking keeps the cells that it uses for as long as it has their GPUs, and gets the others from
 * room that is vacant. So one that opens or ends disturbs only a booking that it takes GPUs from.
 *
 * What later bookings will need goes to the root, which never uses it: with homes kept for those
 * cells, owners can't scatter over the nodes that the bookings must have. */
#include "engine/booked_cells.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/deal.h"
#include "engine/homes.h"
#include "engine/resources.h"

/* What the root still lacks, or a team's bookings that end together. */
typedef struct {
    Account *account;
    Millis from;
    Millis until;
    int64_t gpus;
    bool has_shrunk;
    int64_t gained_gpus; /* since the last deal */
} Want;

static int in_order_of_choice(const void *left, const void *right)
{
    const Want *a = left;
    const Want *b = right;
    return a->has_shrunk != b->has_shrunk ? ORDER(a->has_shrunk, b->has_shrunk)
                                          : ORDER(a->from, b->from);
}

static void add_want(GArray *wants, Want want)
{
    for (guint i = 0; i < wants->len; i++) {
        Want *other = &g_array_index(wants, Want, i);
        if (other->account == want.account && other->until == want.until) {
            other->gpus += want.gpus;
            return;
        }
    }
    g_array_append_val(wants, want);
}

static GArray *list_wants(Engine *engine, Pool *pool)
{
    GArray *wants = g_array_new(FALSE, FALSE, sizeof(Want));
    for (size_t i = 0; i < engine->bookings->len; i++) {
        const Booked *booked = &g_array_index(engine->bookings, Booked, i);
        const Booking *spec = &booked->spec;
        if (spec->pool != pool->id || !booked->gpus)
            continue;
        Team *team = team_at(engine, spec->team);
        add_want(wants, (Want){account_of(team, pool), spec->from, spec->until, booked->gpus,
                               booked->gpus < spec->gpus});
        account_of(team, pool)->booked_gpus += booked->gpus;
        for (const Team *above = team; above->parent; above = above->parent)
            account_of(above, pool)->family_booked_gpus += booked->gpus;
    }
    g_array_sort(wants, in_order_of_choice);
    return wants;
}

/* Pool.cells must have the space. */
static Cell *add_cell(Engine *engine, Want *want, Bank *bank, Resources size, bool whole_node)
{
    Cell *cell = &bank->pool->cells.items[bank->pool->cells.count++];
    *cell = (Cell){want->account, size, whole_node, want->until};
    homes_set(engine, cell, bank);
    want->gpus -= size.gpu_milli / MILLI;
    return cell;
}

/* The vacant GPUs whose share of the node is vacant too. */
static int64_t fed_gpus(const Bank *bank)
{
    int64_t gpus = homes_vacancy(bank).gpu_milli / MILLI;
    while (gpus && !resources_fit(resources_share(bank->size, gpus), homes_vacancy(bank)))
        gpus--;
    return gpus;
}

/* ---- Cells in use. Their work has yet to enter them again, so they are pinned. ---- */

static void pin_owned_cells(Engine *engine, const Pool *pool, const GArray *formers)
{
    EACH_FORMER_HOME(former, formers) {
        const Bank *bank = former->tied && former->ends_at == NEVER
                               ? pool_bank_on(node_at(engine, former->node), pool)
                               : NULL;
        Cell *cell = bank ? bank->cells : NULL;
        while (cell && (cell->replica_count || cell->account->team->id != former->team ||
                        resources_compare(cell->size, former->size)))
            cell = cell->next;
        if (cell)
            cells_pin(engine, cell, 1);
    }
}

static bool was_for(const FormerHome *former, const Want *want)
{
    return former->team == want->account->team->id && former->ends_at == want->until;
}

/* All that still fit; or none, if it now has fewer GPUs. */
static void keep_cells(Engine *engine, Want *want, const GArray *formers)
{
    want->gained_gpus = want->gpus;
    EACH_FORMER_HOME(former, formers)
        want->gained_gpus -= was_for(former, want) ? former->size.gpu_milli / MILLI : 0;
    EACH_FORMER_HOME(former, formers) {
        bool stays = former->tied && was_for(former, want) && want->gained_gpus >= 0;
        Bank *bank =
            stays ? pool_bank_on(node_at(engine, former->node), want->account->pool) : NULL;
        if (bank && resources_fit(former->size, homes_vacancy(bank)))
            cells_pin(engine, add_cell(engine, want, bank, former->size, former->whole_node), 1);
    }
}

/* So a node that gets a GPU back is one piece again. */
static void grow_cells(Engine *engine, Want *want)
{
    Cells cells = want->account->pool->cells;
    for (Cell *cell = cells.items; want->gained_gpus > 0 && cell != cells_end(cells); cell++) {
        if (cell->account != want->account || cell->ends_at != want->until)
            continue;
        Bank *bank = cell->home;
        int64_t gpus = cell->size.gpu_milli / MILLI;
        cells_pin(engine, cell, -1);
        homes_set(engine, cell, NULL);
        int64_t more_gpus = MIN(fed_gpus(bank) - gpus, want->gained_gpus);
        if (more_gpus > 0) {
            cell->size = resources_share(bank->size, gpus + more_gpus);
            cell->whole_node = cell->size.gpu_milli == bank->size.gpu_milli;
            want->gained_gpus -= more_gpus;
            want->gpus -= more_gpus;
        }
        homes_set(engine, cell, bank);
        cells_pin(engine, cell, 1);
    }
}

/* ---- New cells ---- */

/* Largest first. GPUs whose CPUs or memory others' cells have are dealt only if they must be. */
static GArray *deal_vacancies(const Pool *pool, int64_t gpus)
{
    int64_t all_fed_gpus = 0;
    for (size_t i = 0; i < pool->bank_count; i++)
        all_fed_gpus += fed_gpus(&pool->banks[i]);
    g_autoptr(GArray) rooms = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), pool->bank_count);
    for (const Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        int64_t room = all_fed_gpus < gpus ? homes_vacancy(bank).gpu_milli / MILLI : fed_gpus(bank);
        g_array_append_val(rooms, room);
    }
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    deal_pieces(g_array_append_val(owned, gpus), rooms, pieces);
    return pieces;
}

/* Both add up to the same. */
static bool are_larger(const GArray *pieces, const GArray *others)
{
    for (guint i = 0; i < MIN(pieces->len, others->len); i++) {
        int order =
            ORDER(g_array_index(pieces, Piece, i).gpus, g_array_index(others, Piece, i).gpus);
        if (order)
            return order > 0;
    }
    return false;
}

/* Cells that nobody uses are moved together if that gives larger pieces. */
static GArray *deal_largest_pieces(Engine *engine, Pool *pool, int64_t gpus)
{
    g_autoptr(GArray) as_is = deal_vacancies(pool, gpus);
    TrailMark mark = trail_begin(&engine->trail);
    g_autoptr(GArray) gathered = homes_gather(engine, pool) ? deal_vacancies(pool, gpus) : NULL;
    return trail_end(&engine->trail, mark, gathered && are_larger(gathered, as_is))
               ? g_steal_pointer(&gathered)
               : g_steal_pointer(&as_is);
}

static void cut_cells(Engine *engine, Want *want)
{
    Pool *pool = want->account->pool;
    g_autoptr(GArray) pieces = want->gpus ? deal_largest_pieces(engine, pool, want->gpus) : NULL;
    for (guint i = 0; pieces && i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        Bank *bank = &pool->banks[piece->node];
        Resources share = resources_share(bank->size, piece->gpus);
        add_cell(engine, want, bank, resources_least(share, homes_vacancy(bank)),
                 share.gpu_milli == bank->size.gpu_milli);
    }
}

/* ---- All of a pool's ---- */

/* Cells can move in memory only while no bank lists them. Each goes on naming its home. */
static void unlist_cells(Engine *engine, Pool *pool)
{
    for (Cell *cell = pool->cells.items; cell != cells_end(pool->cells); cell++) {
        Bank *home = cell->home;
        if (cell->replica_count)
            cells_pin(engine, cell, -1);
        homes_set(engine, cell, NULL);
        cell->home = home;
    }
}

static void list_cells(Engine *engine, Pool *pool)
{
    for (size_t i = 0; i < pool->cells.count; i++)
        homes_set(engine, &pool->cells.items[i], g_steal_pointer(&pool->cells.items[i].home));
}

/* On a pool's only node a team's pieces always lie together, so one job may span them. Elsewhere,
 * others' jobs could leave no node with room for them all. They must be in order. */
static void join_each_teams_cells(Cells *cells)
{
    size_t count = 0;
    for (const Cell *cell = cells->items; cell != cells_end(*cells); cell++) {
        Cell *last = count ? &cells->items[count - 1] : NULL;
        if (!last || last->account != cell->account) {
            cells->items[count++] = *cell;
            continue;
        }
        int64_t milli = last->size.gpu_milli + cell->size.gpu_milli;
        last->size = resources_share(cell->home->size, milli / MILLI);
        last->whole_node = milli == cell->home->size.gpu_milli;
        last->ends_at = NEVER;
    }
    cells->count = count;
}

void booked_cells_add(Engine *engine, Pool *pool, const GArray *formers)
{
    Want later = {account_of(engine->root, pool), .gpus = bookings_allot(engine, pool)};
    g_autoptr(GArray) wants = list_wants(engine, pool);
    g_array_append_val(wants, later);
    size_t most_cells = pool->cells.count;
    for (guint i = 0; i < wants->len; i++)
        most_cells += (size_t)g_array_index(wants, Want, i).gpus;
    if (most_cells == pool->cells.count)
        return;
    unlist_cells(engine, pool);
    pool->cells.items = g_renew(Cell, pool->cells.items, most_cells);
    list_cells(engine, pool);

    pin_owned_cells(engine, pool, formers);
    for (guint i = 0; i < wants->len; i++)
        keep_cells(engine, &g_array_index(wants, Want, i), formers);
    for (guint i = 0; i < wants->len; i++) {
        grow_cells(engine, &g_array_index(wants, Want, i));
        cut_cells(engine, &g_array_index(wants, Want, i));
    }

    unlist_cells(engine, pool);
    cells_sort(pool->cells);
    if (pool->bank_count == 1)
        join_each_teams_cells(&pool->cells);
    list_cells(engine, pool);
}
