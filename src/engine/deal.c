/* Whole nodes are dealt like cards: largest first, round the table. What is left of each guarantee
 * is then kept in one piece if there is any way to pack the remainders, and split only if not. */
#include "engine/deal.h"

#include "engine/state.h"

/* Packing remainders is bin packing. Real policies take a few steps; this bounds the others. */
enum {
    PACKING_STEPS = 200000
};

typedef struct {
    size_t owner;
    int64_t gpus;
    int64_t into_room; /* the size of the room that the packing chose */
} Due;

typedef struct {
    GArray *dues;  /* of Due, largest first */
    GArray *rooms; /* of int64_t, by node: what is left of it */
    GArray *pieces;
} Deal;

#define DUE(deal, index) (&g_array_index((deal)->dues, Due, index))
#define ROOM(deal, node) g_array_index((deal)->rooms, int64_t, node)

static int larger_due_first(const void *a, const void *b)
{
    return ORDER(((const Due *)b)->gpus, ((const Due *)a)->gpus);
}

static void sort_dues(GArray *dues)
{
    g_array_sort(dues, larger_due_first);
    while (dues->len && !g_array_index(dues, Due, dues->len - 1).gpus)
        g_array_set_size(dues, dues->len - 1);
}

static void give(Deal *deal, Due *due, size_t node)
{
    Piece piece = {due->owner, node, MIN(due->gpus, ROOM(deal, node))};
    due->gpus -= piece.gpus;
    ROOM(deal, node) -= piece.gpus;
    g_array_append_val(deal->pieces, piece);
}

static int larger_room_first(const void *a, const void *b, void *deal)
{
    return ORDER(ROOM((Deal *)deal, *(const size_t *)b), ROOM((Deal *)deal, *(const size_t *)a));
}

/* Stops at the first node that is too large for everyone: remainders fit in it whole. */
static void deal_whole_nodes(Deal *deal)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t node = 0; node < deal->rooms->len; node++)
        if (ROOM(deal, node))
            g_array_append_val(nodes, node);
    g_array_sort_with_data(nodes, larger_room_first, deal);
    size_t turn = 0;
    for (guint i = 0; i < nodes->len; i++) {
        size_t node = g_array_index(nodes, size_t, i);
        size_t passed = 0;
        for (; passed < deal->dues->len; passed++, turn++)
            if (DUE(deal, turn % deal->dues->len)->gpus >= ROOM(deal, node))
                break;
        if (passed == deal->dues->len)
            return;
        give(deal, DUE(deal, turn++ % deal->dues->len), node);
    }
}

/* Backtracks over room sizes, tightest first; rooms of one size are interchangeable. */
static bool find_packing(Deal *deal)
{
    int64_t rooms_of_size[MOST_GPUS_PER_NODE + 1] = {0};
    int64_t widest = 0;
    for (size_t node = 0; node < deal->rooms->len; node++) {
        rooms_of_size[ROOM(deal, node)]++;
        widest = MAX(widest, ROOM(deal, node));
    }
    size_t next = 0;
    for (int step = 0; next < deal->dues->len && step < PACKING_STEPS; step++) {
        Due *due = DUE(deal, next);
        if (due->into_room) {
            rooms_of_size[due->into_room]++;
            rooms_of_size[due->into_room - due->gpus]--;
        }
        int64_t size = MAX(due->into_room + 1, due->gpus);
        while (size <= widest && !rooms_of_size[size])
            size++;
        due->into_room = size <= widest ? size : 0;
        if (due->into_room) {
            rooms_of_size[size]--;
            rooms_of_size[size - due->gpus]++;
            next++;
        } else if (next-- == 0) {
            return false;
        }
    }
    return next == deal->dues->len;
}

/* The tightest room of at least this size or, failing that, the largest. */
static size_t room_for(const Deal *deal, int64_t gpus)
{
    size_t best = 0;
    for (size_t node = 1; node < deal->rooms->len && ROOM(deal, best) != gpus; node++) {
        int64_t room = ROOM(deal, node);
        if (ROOM(deal, best) < gpus ? room > ROOM(deal, best)
                                    : room >= gpus && room < ROOM(deal, best))
            best = node;
    }
    return best;
}

static void deal_remainders(Deal *deal)
{
    bool packed = find_packing(deal);
    for (size_t i = 0; i < deal->dues->len; i++) {
        Due *due = DUE(deal, i);
        size_t node = room_for(deal, packed ? due->into_room : due->gpus);
        if (ROOM(deal, node) >= due->gpus)
            give(deal, due, node);
    }
    for (size_t i = 0; i < deal->dues->len; i++)
        while (DUE(deal, i)->gpus)
            give(deal, DUE(deal, i), room_for(deal, DUE(deal, i)->gpus));
}

static int by_owner_then_node(const void *left, const void *right)
{
    const Piece *a = left;
    const Piece *b = right;
    return a->owner != b->owner ? ORDER(a->owner, b->owner) : ORDER(a->node, b->node);
}

void deal_join(GArray *pieces)
{
    g_array_sort(pieces, by_owner_then_node);
    Piece *all = (Piece *)(void *)pieces->data;
    guint count = 0;
    for (guint i = 0; i < pieces->len; i++) {
        if (count && !by_owner_then_node(&all[count - 1], &all[i]))
            all[count - 1].gpus += all[i].gpus;
        else
            all[count++] = all[i];
    }
    g_array_set_size(pieces, count);
}

void deal_shapes(const GArray *shapes, GArray *owned, GArray *rooms, GArray *pieces)
{
    g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(Due));
    for (size_t owner = 0; owner < shapes->len; owner++)
        g_array_append_vals(widths, &(Due){owner, g_array_index(shapes, Shape, owner).gpus}, 1);
    sort_dues(widths);
    Deal deal = {widths, rooms, pieces};
    for (size_t i = 0; rooms->len && i < widths->len; i++) {
        const Due *width = DUE(&deal, i);
        int64_t *left = &g_array_index(owned, int64_t, width->owner);
        for (int32_t n = 0; n < g_array_index(shapes, Shape, width->owner).count; n++) {
            size_t node = room_for(&deal, width->gpus);
            if (MIN(*left, ROOM(&deal, node)) < width->gpus)
                break;
            give(&deal, &(Due){width->owner, width->gpus}, node);
            *left -= width->gpus;
        }
    }
}

void deal_pieces(const GArray *owned, GArray *rooms, GArray *pieces)
{
    g_autoptr(GArray) dues = g_array_new(FALSE, FALSE, sizeof(Due));
    for (size_t owner = 0; owner < owned->len; owner++) {
        Due due = {owner, g_array_index(owned, int64_t, owner), 0};
        g_array_append_val(dues, due);
    }
    Deal deal = {dues, rooms, pieces};
    sort_dues(dues);
    deal_whole_nodes(&deal);
    sort_dues(dues);
    deal_remainders(&deal);
}

/* The GPUs lost to rounding down go to those who were rounded down the most. */
void deal_shrink(GArray *owned, int64_t gpus)
{
    int64_t promised = 0;
    for (size_t owner = 0; owner < owned->len; owner++)
        promised += g_array_index(owned, int64_t, owner);
    if (promised <= gpus || !promised)
        return;
    g_autoptr(GArray) rounded_off = g_array_new(FALSE, FALSE, sizeof(Due));
    int64_t left = gpus;
    for (size_t owner = 0; owner < owned->len; owner++) {
        int64_t *share = &g_array_index(owned, int64_t, owner);
        Due loss = {owner, *share * gpus % promised, 0};
        g_array_append_val(rounded_off, loss);
        *share = *share * gpus / promised;
        left -= *share;
    }
    sort_dues(rounded_off);
    for (int64_t i = 0; i < left; i++)
        g_array_index(owned, int64_t, g_array_index(rounded_off, Due, i).owner)++;
}
