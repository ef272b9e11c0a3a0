/* Cuts a pool's nodes into the pieces that make up the teams' private clusters. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    size_t owner;
    size_t node;
    int64_t gpus;
} Piece;

/* `owned` (by owner) and `rooms` (by node) hold numbers of GPUs as int64_t. Each of these takes
 * what it deals out of `rooms`, and appends it to `pieces`. */

/* Deals the Shape of each owner as far as it can, and takes that out of `owned` too. */
void deal_shapes(const GArray *shapes, GArray *owned, GArray *rooms, GArray *pieces);

/* The rooms must add up to at least what is owned. */
void deal_pieces(const GArray *owned, GArray *rooms, GArray *pieces);

/* Makes one of an owner's pieces from the same node: it holds all that they would, and more. */
void deal_join(GArray *pieces);

/* Shrinks `owned` in proportion until it adds up to at most `gpus`. */
void deal_shrink(GArray *owned, int64_t gpus);
