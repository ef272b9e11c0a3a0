/* Cuts a pool's nodes into the pieces that make up the teams' private clusters. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    size_t owner;
    size_t node;
    int64_t gpus;
} Piece;

/* Both arrays hold numbers of GPUs as int64_t, `nodes` with the largest first. The nodes must add
 * up to at least what is owned. Returns an array of Piece. */
GArray *deal_pieces(const GArray *owned, const GArray *nodes);

/* Shrinks `owned` in proportion until it adds up to at most `gpus`. */
void deal_shrink(GArray *owned, int64_t gpus);
