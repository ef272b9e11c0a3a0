#include "engine/closeness.h"

/* The whole cards that are free in this card's island; 0 if it has none, or isn't one of them. */
static int32_t count_free(const Room *room, const Node *node, LinkKind kind, size_t card)
{
    int32_t island = room->free_milli[card] == MILLI ? node->cards[card].spec.islands[kind] : 0;
    int32_t count = 0;
    for (size_t i = 0; island && i < room->card_count; i++)
        count += room->free_milli[i] == MILLI && node->cards[i].spec.islands[kind] == island;
    return count;
}

static void narrow_by(Room *room, const Node *node, LinkKind kind, int64_t wanted)
{
    int32_t counts[MOST_GPUS_PER_NODE];
    int32_t fewest = INT32_MAX;
    int32_t island = 0;
    for (size_t i = 0; i < room->card_count; i++) {
        counts[i] = count_free(room, node, kind, i);
        if (counts[i] >= wanted && counts[i] < fewest) {
            fewest = counts[i];
            island = node->cards[i].spec.islands[kind];
        }
    }
    /* One card needs no link, so a tie is left for the slower kinds to break. */
    for (size_t i = 0; island && i < room->card_count; i++)
        if (wanted == 1 ? counts[i] != fewest : node->cards[i].spec.islands[kind] != island)
            room->free_milli[i] = CARD_BARRED;
}

void closeness_narrow(Room *room, const Node *node, Resources need)
{
    for (LinkKind kind = 0; need.gpu_milli >= MILLI && kind < LINK_KINDS; kind++)
        narrow_by(room, node, kind, need.gpu_milli / MILLI);
}
