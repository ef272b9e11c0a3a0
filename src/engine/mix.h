/* The mix of requests seen so far, and what it makes free capacity worth. Room is worth as many
 * GPUs as jobs like those seen could be expected to use in it. */
#pragma once

#include "engine/state.h"

Mix *mix_create(void);
Mix *mix_copy(const Mix *mix);
void mix_destroy(Mix *mix);

/* Counts a request in, and now and then works out the prices again. */
void mix_learn(Engine *engine, const Job *job);

/* A room, as far as its worth depends on it. */
typedef struct {
    double cards_milli; /* the sum of its cards' worth */
    int64_t whole_cards;
    double cpu_milli;
    double memory_mib;
} Stock;

/* Of CPUs and memory in any stock, so that what jobs don't ask for is never short. */
#define STOCK_TRACE 1e-3

/* What will be free soon in a bank, or on the whole node if that is NULL. */
Stock mix_stock(const Mix *mix, const Node *node, const Bank *bank);

/* In thousandths of a GPU, like all worth. */
double mix_card_worth(const Mix *mix, int64_t free_milli);
double mix_worth(const Mix *mix, const Stock *stock);
