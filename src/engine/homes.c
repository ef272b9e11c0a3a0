/* The homes are one proof that all cells fit. A move repairs that proof, as locally as it can. The
 * repair may miss a packing that exists, but it is never wrong, and staying put always works. */
#include "engine/homes.h"

#include "engine/resources.h"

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

static Resources vacancy(const Bank *bank)
{
    return resources_minus(bank->size, bank->housed);
}

static Bank *tightest_home(const Cell *cell, const GPtrArray *banks)
{
    Bank *best = NULL;
    EACH(Bank, bank, banks)
        if (resources_fit(cell->size, vacancy(bank)) &&
            (!best || resources_compare(vacancy(bank), vacancy(best)) < 0))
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

/* Turns the untied cells out of `from`, houses `cell` in `target`, and the rest in `into`. */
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
    homes_set(engine, cell, target);

    g_ptr_array_sort(homeless, larger_cell_first);
    EACH(Cell, other, homeless) {
        Bank *home = tightest_home(other, into);
        if (!home)
            return trail_end(&engine->trail, mark, false);
        homes_set(engine, other, home);
    }
    return trail_end(&engine->trail, mark, true);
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
    if (resources_fit(cell->size, vacancy(bank))) {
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
    return repack(engine, cell, bank, pair, loose) || repack(engine, cell, bank, loose, loose);
}
