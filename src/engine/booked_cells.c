/* A booking keeps its cells for as long as it has their GPUs, and gets new ones only from room that
 * is vacant. So one that opens or ends disturbs neither an owner's work nor another booking.
 *
 * What later bookings will need goes to the root, which never uses it: with homes kept for those
 * cells, owners can't scatter over the nodes that the bookings must have. */
#include "engine/booked_cells.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/deal.h"
#include "engine/homes.h"
#include "engine/job.h"
#include "engine/resources.h"

/* What the root still lacks, or a team's bookings that end together. */
typedef struct {
    Account *account;
    Millis from;
    Millis until;
    int64_t gpus;
    bool has_shrunk;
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
static void add_cell(Engine *engine, Want *want, Bank *bank, Resources size, bool whole_node)
{
    Cell *cell = &bank->pool->cells.items[bank->pool->cells.count++];
    *cell = (Cell){
        .account = want->account, .size = size, .whole_node = whole_node, .ends_at = want->until};
    homes_set(engine, cell, bank);
    want->gpus -= size.gpu_milli / MILLI;
}

/* ---- The cells that it had ---- */

static bool was_for(const FormerHome *former, const Want *want)
{
    return former->team == want->account->team->id && former->ends_at == want->until;
}

static Bank *bank_of(const Engine *engine, const Pool *pool, const FormerHome *former)
{
    const Node *node = node_at(engine, former->node);
    for (size_t i = 0; i < node->card_count; i++)
        if (node->cards[i].bank && node->cards[i].bank->pool == pool)
            return node->cards[i].bank;
    return NULL;
}

/* All that still fit; or none, if it now has fewer GPUs. */
static void keep_cells(Engine *engine, Want *want, const GArray *formers)
{
    int64_t had_milli = 0;
    EACH_FORMER_HOME(former, formers)
    had_milli += was_for(former, want) ? former->size.gpu_milli : 0;
    if (had_milli > want->gpus * MILLI)
        return;
    EACH_FORMER_HOME(former, formers)
    {
        Bank *bank = was_for(former, want) ? bank_of(engine, want->account->pool, former) : NULL;
        if (bank && resources_fit(former->size, homes_vacancy(bank)))
            add_cell(engine, want, bank, former->size, former->whole_node);
    }
}

/* The work that ran in them has yet to enter them again. */
static void pin_cells_in_use(Engine *engine, const Pool *pool, const GArray *formers)
{
    EACH_FORMER_HOME(former, formers)
    {
        const Bank *bank = former->tied ? bank_of(engine, pool, former) : NULL;
        Cell *cell = bank ? bank->cells : NULL;
        while (cell && (cell->replica_count || cell->account->team->id != former->team ||
                        resources_compare(cell->size, former->size)))
            cell = cell->next;
        if (cell)
            cells_pin(engine, cell, 1);
    }
}

/* ---- New cells ---- */

static GArray *deal_vacancies(const Pool *pool, int64_t gpus)
{
    g_autoptr(GArray) rooms = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), pool->bank_count);
    for (size_t i = 0; i < pool->bank_count; i++)
        g_array_append_vals(rooms, &(int64_t){homes_vacancy(&pool->banks[i]).gpu_milli / MILLI}, 1);
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(int64_t));
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    deal_pieces(g_array_append_val(owned, gpus), rooms, pieces);
    return pieces;
}

/* Cells that nobody uses are moved together if that gives fewer pieces. */
static GArray *deal_fewest_pieces(Engine *engine, Pool *pool, int64_t gpus)
{
    g_autoptr(GArray) pieces = deal_vacancies(pool, gpus);
    TrailMark mark = trail_begin(&engine->trail);
    g_autoptr(GArray) others = homes_gather(engine, pool) ? deal_vacancies(pool, gpus) : NULL;
    return trail_end(&engine->trail, mark, others && others->len < pieces->len)
               ? g_steal_pointer(&others)
               : g_steal_pointer(&pieces);
}

static void cut_cells(Engine *engine, Want *want)
{
    Pool *pool = want->account->pool;
    g_autoptr(GArray) pieces = want->gpus ? deal_fewest_pieces(engine, pool, want->gpus) : NULL;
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
    size_t most_cells = pool->cells.count + (size_t)later.gpus;
    for (guint i = 0; i < wants->len; i++)
        most_cells += (size_t)g_array_index(wants, Want, i).gpus;
    if (most_cells == pool->cells.count)
        return;
    unlist_cells(engine, pool);
    pool->cells.items = g_renew(Cell, pool->cells.items, most_cells);
    list_cells(engine, pool);

    for (guint i = 0; i < wants->len; i++)
        keep_cells(engine, &g_array_index(wants, Want, i), formers);
    pin_cells_in_use(engine, pool, formers);
    for (guint i = 0; i < wants->len; i++)
        cut_cells(engine, &g_array_index(wants, Want, i));
    keep_cells(engine, &later, formers);
    cut_cells(engine, &later);

    unlist_cells(engine, pool);
    cells_sort(pool->cells);
    if (pool->bank_count == 1)
        join_each_teams_cells(&pool->cells);
    list_cells(engine, pool);
}

/* ---- Work that must outlast a booking ---- */

static bool holds_lasting_work(const Cell *cell, const Job *entering)
{
    for (size_t i = 0; i < entering->replica_count; i++)
        if (entering->replicas[i].cell == cell)
            return true;
    EACH(Replica, replica, cell->home->node->replicas)
        if (replica->cell == cell && replica->job->spec.class == CLASS_PROTECTED)
            return true;
    return false;
}

bool booked_cells_admit(const Engine *engine, const Cell *cell, const Job *job)
{
    const Account *account = cell->account;
    if (!account->booked_gpus || (job->spec.class != CLASS_PROTECTED && !job_is_keeper(job)) ||
        holds_lasting_work(cell, job))
        return true;
    Millis needed_at = job_is_keeper(job) ? bookings_start_for(engine, job) : NEVER - 1;
    int64_t left = 0;
    for (const Cell *other = account->cells.items; other != cells_end(account->cells); other++)
        if (!resources_compare(other->size, cell->size))
            left += (other->ends_at > needed_at) - holds_lasting_work(other, job);
    return left > 0;
}
