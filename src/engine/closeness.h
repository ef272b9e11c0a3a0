/* Which of a node's free GPUs a replica gets. It never changes whether or when a job starts. */
#pragma once

#include "engine/room.h"

/* For each kind of link, fastest first: if an island has enough whole cards, bars all outside it.
 * The fullest such island is taken, which keeps the others whole for wider jobs. */
void closeness_narrow(Room *room, const Node *node, Resources need);
