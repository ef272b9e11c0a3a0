#include "engine/space.h"

#include "engine/resources.h"
#include "engine/sieve.h"

/* For a card of the bank that had so much free, and now has `after`. */
static void add_idle(Trail *trail, Bank *bank, Horizon horizon, int64_t before, int64_t after)
{
    int64_t milli = MAX(after, 0) - MAX(before, 0);
    if (horizon == SOON)
        TRAIL_ADD(trail, bank->whole_cards, (after == MILLI) - (before == MILLI));
    TRAIL_ADD(trail, bank->idle_milli[horizon], milli);
    TRAIL_ADD(trail, bank->pool->idle_milli[horizon], milli);
}

static void note_change(Engine *engine, const Node *node, Horizon horizon)
{
    Bank *bank = NULL;
    for (size_t i = 0; i < node->card_count; i++) {
        if (!node->cards[i].bank || node->cards[i].bank == bank)
            continue;
        bank = node->cards[i].bank;
        sieve_update(&engine->trail, bank, horizon);
        if (horizon == SOON)
            bank_renew_version(engine, bank);
    }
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
        int64_t before = card->free_milli[horizon];
        TRAIL_ADD(trail, card->free_milli[horizon], -sign * resources_per_card(each));
        if (card->bank)
            add_idle(trail, card->bank, horizon, before, card->free_milli[horizon]);
    }
    note_change(engine, node, horizon);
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

void space_mark_opportunistic(Engine *engine, const Job *job, int sign)
{
    for (size_t i = 0; i < job->replica_count; i++) {
        const Replica *replica = &job->replicas[i];
        for (size_t card = 0; card < replica->card_count; card++)
            TRAIL_ADD(&engine->trail,
                      replica->node->cards[replica->cards[card]].opportunistic_milli,
                      sign * resources_per_card(replica->set->each));
        note_change(engine, replica->node, SOON);
    }
}

void space_note_change(Engine *engine, const Job *job)
{
    for (size_t i = 0; i < job->replica_count; i++) {
        const Node *node = job->replicas[i].node;
        for (size_t card = 0; card < node->card_count; card++)
            if (node->cards[card].bank)
                bank_renew_version(engine, node->cards[card].bank);
    }
}

void space_add_bank(Engine *engine, Bank *bank)
{
    const Node *node = bank->node;
    for (Horizon horizon = NOW; horizon < HORIZON_COUNT; horizon++) {
        for (size_t i = 0; i < node->card_count; i++)
            if (node->cards[i].bank == bank)
                add_idle(&engine->trail, bank, horizon, 0, node->cards[i].free_milli[horizon]);
        note_change(engine, node, horizon);
    }
}

void space_add_load(Engine *engine, Node *node, Resources load)
{
    for (Horizon horizon = NOW; horizon < HORIZON_COUNT; horizon++) {
        node->used_cpu_milli[horizon] += load.cpu_milli;
        node->used_memory_mib[horizon] += load.memory_mib;
    }
    note_change(engine, node, SOON);
}
