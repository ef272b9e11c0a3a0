/* The homes are one proof that all cells fit. A move repairs that proof, as locally as it can. The
 * repair may miss a packing that exists, but it is never wrong, and staying put always works. */
#include "engine/homes.h"

void homes_set(Engine *engine, Cell *cell, Bank *bank)
{
    Trail *trail = &engine->trail;
    if (cell->home) {
        Cell **link = &cell->home->cells;
        while (*link != cell)
            link = &(*link)->next;
        TRAIL_SET(trail, *link, cell->next);
        resources_add(trail, &cell->home->housed, cell->size, -1);
    }
    TRAIL_SET(trail, cell->home, bank);
    if (bank) {
        TRAIL_SET(trail, cell->next, bank->cells);
        TRAIL_SET(trail, bank->cells, cell);
        resources_add(trail, &bank->housed, cell->size, 1);
    }
}

static Bank *tightest_home(const Cell *cell, const GPtrArray *banks)
{
    Bank *best = NULL;
    EACH(Bank, bank, banks)
        if (resources_fit(cell->size, homes_vacancy(bank)) &&
            (!best || resources_compare(homes_vacancy(bank), homes_vacancy(best)) < 0))
            best = bank;
    return best;
}

/* A pool's cells are in one array, so their addresses order them the same way every time. */
static int larger_cell_first(const void *left, const void *right)
{
    const Cell *a = *(Cell *const *)left;
    const Cell *b = *(Cell *const *)right;
    int order = resources_compare(b->size, a->size);
    return order ? order : ORDER(a, b);
}

static bool house(Engine *engine, GPtrArray *homeless, const GPtrArray *banks)
{
    g_ptr_array_sort(homeless, larger_cell_first);
    EACH(Cell, cell, homeless) {
        Bank *home = tightest_home(cell, banks);
        if (!home)
            return false;
        homes_set(engine, cell, home);
    }
    return true;
}

/* Turns the untied cells out of `from`, houses `cell` (unless NULL) in `target`, and the rest in
 * `into`. */
static bool repack(Engine *engine, Cell *cell, Bank *target, const GPtrArray *from,
                   const GPtrArray *into)
{
    TrailMark mark = trail_begin(&engine->trail);
    g_autoptr(GPtrArray) homeless = g_ptr_array_new();
    EACH(Bank, bank, from)
        for (Cell *other = bank->cells; other; other = other->next)
            if (!other->replica_count && other != cell)
                g_ptr_array_add(homeless, other);
    EACH(Cell, other, homeless)
        homes_set(engine, other, NULL);
    if (cell)
        homes_set(engine, cell, target);
    return trail_end(&engine->trail, mark, house(engine, homeless, into));
}

/* Nothing is gained by moving a cell that fills its bank exactly. */
static bool is_loose(const Bank *bank)
{
    bool filled_by_one = bank->cells && !resources_compare(bank->cells->size, bank->size);
    return bank->tied.gpu_milli < bank->size.gpu_milli && !filled_by_one;
}

bool homes_move(Engine *engine, Cell *cell, Bank *bank)
{
    g_assert(!cell->replica_count);
    if (cell->home == bank)
        return true;
    if (!resources_fit(cell->size, resources_minus(bank->size, bank->tied)))
        return false;
    if (resources_fit(cell->size, homes_vacancy(bank))) {
        homes_set(engine, cell, bank);
        return true;
    }
    g_autoptr(GPtrArray) pair = g_ptr_array_new();
    g_ptr_array_add(pair, bank);
    g_ptr_array_add(pair, cell->home);
    if (repack(engine, cell, bank, pair, pair))
        return true;

    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (size_t i = 0; i < bank->pool->bank_count; i++) {
        Bank *other = &bank->pool->banks[i];
        if (other == bank || other == cell->home || is_loose(other))
            g_ptr_array_add(loose, other);
    }
    bool moved =
        repack(engine, cell, bank, pair, loose) || repack(engine, cell, bank, loose, loose);
    engine->failed_moves += !moved;
    return moved;
}

bool homes_gather(Engine *engine, Pool *pool)
{
    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (size_t i = 0; i < pool->bank_count; i++)
        if (is_loose(&pool->banks[i]))
            g_ptr_array_add(loose, &pool->banks[i]);
    return repack(engine, NULL, NULL, loose, loose);
}

/* ---- From one deal to the next ---- */

/* The order of a pool's cells. */
static int compare_kinds(const FormerHome *a, const FormerHome *b)
{
    return a->team != b->team ? ORDER(a->team, b->team) : resources_compare(b->size, a->size);
}

static int tied_first_of_each_kind(const void *left, const void *right)
{
    const FormerHome *a = left;
    const FormerHome *b = right;
    int order = compare_kinds(a, b);
    return order ? order : ORDER(b->tied, a->tied);
}

static FormerHome describe(const Cell *cell)
{
    return (FormerHome){cell->account->team->id,
                        cell->size,
                        cell->whole_node,
                        cell->ends_at,
                        cell->home ? cell->home->node->id : NO_ID,
                        cell->replica_count > 0};
}

GArray *homes_describe(const Pool *pool)
{
    GArray *formers = g_array_new(FALSE, FALSE, sizeof(FormerHome));
    for (size_t i = 0; i < pool->cells.count; i++) {
        FormerHome home = describe(&pool->cells.items[i]);
        g_array_append_val(formers, home);
    }
    g_array_sort(formers, tied_first_of_each_kind);
    /* Like cells are interchangeable, so the tied ones count as those that last longest. */
    for (size_t i = 0; i < pool->cells.count; i++) {
        FormerHome *former = &g_array_index(formers, FormerHome, i);
        former->whole_node = pool->cells.items[i].whole_node;
        former->ends_at = pool->cells.items[i].ends_at;
    }
    return formers;
}

static bool return_to_former_homes(Engine *engine, Pool *pool, const GArray *formers)
{
    g_autofree Bank **bank_on = g_new0(Bank *, engine->nodes->len + 1);
    g_autoptr(GPtrArray) banks = g_ptr_array_new();
    for (Bank *bank = pool->banks; bank != pool->banks + pool->bank_count; bank++) {
        bank_on[bank->node->id] = bank;
        g_ptr_array_add(banks, bank);
    }
    TrailMark mark = trail_begin(&engine->trail);
    g_autoptr(GPtrArray) homeless = g_ptr_array_new();
    guint next = 0;
    for (size_t i = 0; i < pool->cells.count; i++) {
        Cell *cell = &pool->cells.items[i];
        FormerHome kind = describe(cell);
        for (; !cell->home && next < formers->len; next++) {
            const FormerHome *former = &g_array_index(formers, FormerHome, next);
            int order = compare_kinds(former, &kind);
            if (order > 0)
                break;
            Bank *bank = bank_on[former->node];
            if (!order && former->ends_at == NEVER && bank &&
                resources_fit(cell->size, homes_vacancy(bank)))
                homes_set(engine, cell, bank);
        }
        if (!cell->home)
            g_ptr_array_add(homeless, cell);
    }
    return trail_end(&engine->trail, mark, house(engine, homeless, banks));
}

void homes_assign(Engine *engine, Pool *pool, const GArray *formers)
{
    g_autofree Bank **cut_from = g_new0(Bank *, pool->cells.count + 1);
    for (size_t i = 0; i < pool->cells.count; i++)
        cut_from[i] = g_steal_pointer(&pool->cells.items[i].home);
    if (formers && formers->len && return_to_former_homes(engine, pool, formers))
        return;
    for (size_t i = 0; i < pool->cells.count; i++)
        homes_set(engine, &pool->cells.items[i], cut_from[i]);
}
