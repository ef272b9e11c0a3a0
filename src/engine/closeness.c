#include "engine/closeness.h"

static int64_t count_free(const Room *room, const Node *node, LinkKind kind, int32_t island)
{
    int64_t count = 0;
    for (size_t i = 0; i < room->card_count; i++)
        count += room->free_milli[i] == MILLI && node->cards[i].spec.islands[kind] == island;
    return count;
}

static int32_t tightest_island(const Room *room, const Node *node, LinkKind kind, int64_t wanted)
{
    int32_t best = 0;
    int64_t fewest = INT64_MAX;
    for (size_t i = 0; i < room->card_count; i++) {
        int32_t island = node->cards[i].spec.islands[kind];
        int64_t count = island ? count_free(room, node, kind, island) : 0;
        if (count >= wanted && count < fewest) {
            best = island;
            fewest = count;
        }
    }
    return best;
}

void closeness_narrow(Room *room, const Node *node, Resources need)
{
    for (LinkKind kind = 0; need.gpu_milli >= MILLI && kind < LINK_KINDS; kind++) {
        int32_t island = tightest_island(room, node, kind, need.gpu_milli / MILLI);
        for (size_t i = 0; island && i < room->card_count; i++)
            if (node->cards[i].spec.islands[kind] != island)
                room->free_milli[i] = CARD_BARRED;
    }
}
