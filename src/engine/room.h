/* Does it fit? A Room is a scratch copy of the space on a node or in a cell, which can be filled
 * and emptied without touching the state. */
#pragma once

#include "engine/state.h"

typedef struct {
    int64_t cpu_milli;
    int64_t memory_mib;
    int32_t residents;
    int32_t loners;
    size_t card_count;
    int64_t free_milli[MOST_GPUS_PER_NODE]; /* as Node.cards, for the room on a node */
} Room;

/* For a card that may not be used, whatever is freed on it. */
#define CARD_BARRED (-UNLIMITED)

void room_of_size(Room *room, Resources size);

/* The cards are those of `bank`, which may be NULL. */
void room_on_node(Room *room, const Node *node, const Bank *bank, Horizon horizon);

/* Cuts the room on a node down to what is also free at another horizon. */
void room_narrow(Room *room, const Node *node, Horizon horizon);

bool room_has_gpus(const Room *room, Resources need);
bool room_fits(const Room *room, Resources need);

/* Takes the tightest cards that will do and, unless `cards` is NULL, lists them. It must fit. */
void room_take(Room *room, Resources need, int32_t *cards);

/* Frees (+1) or takes again (-1) what a replica has on this room's node. */
void room_give(Room *room, const Replica *replica, int sign);

/* The replicas of a job that have yet to find a room. */
typedef struct {
    const Job *job;
    int32_t *left; /* by set, largest first */
    size_t total_left;
} Packing;

Packing packing_create(const Job *job);
void packing_free(Packing *packing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Packing, packing_free)

/* Puts as many replicas of one set as fit into the room. */
void packing_fill(Packing *packing, size_t set, Room *room);
void packing_skip(Packing *packing, size_t set);
