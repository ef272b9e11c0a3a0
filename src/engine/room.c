#include "engine/room.h"

#include "engine/job.h"
#include "engine/resources.h"

void room_of_size(Room *room, Resources size)
{
    room->cpu_milli = size.cpu_milli;
    room->memory_mib = size.memory_mib;
    room->residents = room->loners = 0;
    room->card_count = (size_t)(size.gpu_milli / MILLI);
    for (size_t i = 0; i < room->card_count; i++)
        room->free_milli[i] = MILLI;
}

void room_on_node(Room *room, const Node *node, const Bank *bank, Horizon horizon)
{
    room->cpu_milli = node->size.cpu_milli - node->used_cpu_milli[horizon];
    room->memory_mib = node->size.memory_mib - node->used_memory_mib[horizon];
    room->residents = node->residents[horizon];
    room->loners = node->loners[horizon];
    room->card_count = node->card_count;
    for (size_t i = 0; i < node->card_count; i++) {
        const Card *card = &node->cards[i];
        room->free_milli[i] = bank && card->bank == bank ? card->free_milli[horizon] : CARD_BARRED;
    }
}

void room_narrow(Room *room, const Node *node, Horizon horizon)
{
    room->cpu_milli = MIN(room->cpu_milli, node->size.cpu_milli - node->used_cpu_milli[horizon]);
    room->memory_mib =
        MIN(room->memory_mib, node->size.memory_mib - node->used_memory_mib[horizon]);
    room->residents = MAX(room->residents, node->residents[horizon]);
    room->loners = MAX(room->loners, node->loners[horizon]);
    for (size_t i = 0; i < room->card_count; i++)
        room->free_milli[i] = MIN(room->free_milli[i], node->cards[i].free_milli[horizon]);
}

bool room_has_gpus(const Room *room, Resources need)
{
    size_t missing = resources_card_count(need);
    for (size_t i = 0; i < room->card_count && missing; i++)
        missing -= room->free_milli[i] >= resources_per_card(need);
    return !missing;
}

bool room_fits(const Room *room, Resources need)
{
    /* Asking for none of something is fine even where others have overdrawn it. */
    return need.cpu_milli <= MAX(room->cpu_milli, 0) &&
           need.memory_mib <= MAX(room->memory_mib, 0) &&
           !(need.alone ? room->residents : room->loners) && room_has_gpus(room, need);
}

static size_t tightest_card(const Room *room, int64_t milli)
{
    size_t best = room->card_count;
    for (size_t i = 0; i < room->card_count; i++) {
        if (room->free_milli[i] == milli)
            return i;
        if (room->free_milli[i] > milli &&
            (best == room->card_count || room->free_milli[i] < room->free_milli[best]))
            best = i;
    }
    g_assert(best < room->card_count);
    return best;
}

void room_take(Room *room, Resources need, int32_t *cards)
{
    room->cpu_milli -= need.cpu_milli;
    room->memory_mib -= need.memory_mib;
    room->residents++;
    room->loners += need.alone;
    for (size_t i = 0; i < resources_card_count(need); i++) {
        size_t card = tightest_card(room, resources_per_card(need));
        room->free_milli[card] -= resources_per_card(need);
        if (cards)
            cards[i] = (int32_t)card;
    }
}

void room_give(Room *room, const Replica *replica, int sign)
{
    Resources each = replica->set->each;
    room->cpu_milli += sign * each.cpu_milli;
    room->memory_mib += sign * each.memory_mib;
    room->residents -= sign;
    room->loners -= sign * each.alone;
    for (size_t i = 0; i < replica->card_count; i++)
        room->free_milli[replica->cards[i]] += sign * resources_per_card(each);
}

Packing packing_create(const Job *job)
{
    Packing packing = {job, g_new(int32_t, job->spec.set_count), job->replica_count};
    for (size_t set = 0; set < job->spec.set_count; set++)
        packing.left[set] = job_set(job, set)->count;
    return packing;
}

void packing_free(Packing *packing)
{
    g_free(packing->left);
}

void packing_fill(Packing *packing, size_t set, Room *room)
{
    Resources each = job_set(packing->job, set)->each;
    for (; packing->left[set] && room_fits(room, each); packing->left[set]--) {
        room_take(room, each, NULL);
        packing->total_left--;
    }
}

void packing_skip(Packing *packing, size_t set)
{
    packing->total_left -= packing->left[set];
    packing->left[set] = 0;
}
