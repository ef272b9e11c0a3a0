/* Sorts the cards into islands, within which each card has one kind of link to every other. */
#include "local/nvml_state.h"

static unsigned ask_links(const Nvml *nvml, NvmlDevice *a, NvmlDevice *b)
{
    unsigned links = 0;
    unsigned answer = 0;
    if (nvml->get_peer_status(a, b, NVML_PEER_BY_NVLINK, &answer) == NVML_SUCCESS)
        links |= (unsigned)(answer == NVML_PEER_OK) << LINK_NVLINK;
    if (nvml->get_ancestor(a, b, &answer) == NVML_SUCCESS)
        links |= (unsigned)(answer <= NVML_BELOW_HOST_BRIDGE) << LINK_PCIE_SWITCH |
                 (unsigned)(answer <= NVML_WITHIN_NUMA_NODE) << LINK_NUMA_NODE;
    return links;
}

/* Asked once for each pair, as cables stay where they are. */
static bool are_linked(Nvml *nvml, const Card *a, const Card *b, LinkKind kind)
{
    g_autofree char *pair = g_strconcat(a->gpu.card, b->gpu.card, NULL);
    if (!g_hash_table_contains(nvml->links, pair))
        g_hash_table_insert(nvml->links, g_strdup(pair),
                            GUINT_TO_POINTER(ask_links(nvml, a->device, b->device)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(nvml->links, pair)) >> kind & 1;
}

static bool may_join(Nvml *nvml, const Card *cards, unsigned newcomer, LinkKind kind,
                     int32_t island)
{
    for (unsigned i = 0; i < newcomer; i++)
        if (cards[i].gpu.islands[kind] == island &&
            !are_linked(nvml, &cards[i], &cards[newcomer], kind))
            return false;
    return true;
}

void nvml_read_links(Nvml *nvml, Card *cards, unsigned count)
{
    for (LinkKind kind = 0; kind < LINK_KINDS; kind++) {
        for (unsigned i = 0; i < count; i++) {
            if (cards[i].gpu.fault || cards[i].is_partitioned)
                continue;
            int32_t island = 1;
            while (!may_join(nvml, cards, i, kind, island))
                island++;
            cards[i].gpu.islands[kind] = island;
        }
    }
}
