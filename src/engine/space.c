#include "engine/space.h"

#include "engine/resources.h"

enum {
    WORD_BITS = 64
};

static void add_idle(Trail *trail, Bank *bank, Horizon horizon, int64_t milli)
{
    Pool *pool = bank->pool;
    TRAIL_ADD(trail, bank->idle_milli[horizon], milli);
    TRAIL_ADD(trail, pool->idle_milli[horizon], milli);

    size_t index = (size_t)(bank - pool->banks);
    uint64_t *word = &pool->idle_banks[index / WORD_BITS];
    uint64_t bit = (uint64_t)1 << index % WORD_BITS;
    bool has_idle = bank->idle_milli[NOW] || bank->idle_milli[SOON];
    if (has_idle != !!(*word & bit))
        TRAIL_SET(trail, *word, *word ^ bit);
}

void space_take(Engine *engine, const Replica *replica, Horizon horizon, int sign)
{
    Trail *trail = &engine->trail;
    Node *node = replica->node;
    Resources each = replica->set->each;
    TRAIL_ADD(trail, node->used_cpu_milli[horizon], sign * each.cpu_milli);
    TRAIL_ADD(trail, node->used_memory_mib[horizon], sign * each.memory_mib);
    TRAIL_ADD(trail, node->residents[horizon], sign);
    if (each.alone)
        TRAIL_ADD(trail, node->loners[horizon], sign);
    for (size_t i = 0; i < replica->card_count; i++) {
        Card *card = &node->cards[replica->cards[i]];
        int64_t idle_before = MAX(card->free_milli[horizon], 0);
        TRAIL_ADD(trail, card->free_milli[horizon], -sign * resources_per_card(each));
        if (card->bank)
            add_idle(trail, card->bank, horizon, MAX(card->free_milli[horizon], 0) - idle_before);
    }
}

void space_take_all(Engine *engine, const Job *job, Horizon horizon, int sign)
{
    for (size_t i = 0; i < job->replica_count; i++)
        space_take(engine, &job->replicas[i], horizon, sign);
}

static bool replica_is_overdrawn(const Replica *replica, Horizon horizon)
{
    const Node *node = replica->node;
    Resources each = replica->set->each;
    for (size_t i = 0; i < replica->card_count; i++)
        if (node->cards[replica->cards[i]].free_milli[horizon] < 0)
            return true;
    return (node->loners[horizon] && node->residents[horizon] > 1) ||
           (each.cpu_milli && node->used_cpu_milli[horizon] > node->size.cpu_milli) ||
           (each.memory_mib && node->used_memory_mib[horizon] > node->size.memory_mib);
}

bool space_is_overdrawn(const Job *job, Horizon horizon)
{
    for (size_t i = 0; i < job->replica_count; i++)
        if (replica_is_overdrawn(&job->replicas[i], horizon))
            return true;
    return false;
}

void space_add_card(Engine *engine, Bank *bank, Card *card)
{
    card->bank = bank;
    for (Horizon horizon = NOW; horizon < HORIZON_COUNT; horizon++)
        add_idle(&engine->trail, bank, horizon, MAX(card->free_milli[horizon], 0));
}

Bank *space_next_idle_bank(const Pool *pool, const Bank *after)
{
    size_t index = after ? (size_t)(after - pool->banks) + 1 : 0;
    while (index < pool->bank_count) {
        uint64_t rest = pool->idle_banks[index / WORD_BITS] >> index % WORD_BITS;
        if (rest)
            return &pool->banks[index + __builtin_ctzll(rest)];
        index += WORD_BITS - index % WORD_BITS;
    }
    return NULL;
}
