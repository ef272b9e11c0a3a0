/* Which banks of a pool could have the GPUs for a replica, so that a search looks at no others.
 * A sieve lets through every bank that has them, and few that haven't. It changes on the trail. */
#pragma once

#include "engine/state.h"

/* A bit for each bank of a pool. */
typedef uint64_t BankSet;

/* For a pool that has no banks yet. */
BankSet *sieve_create(size_t most_banks);

/* To be called when what is free on the bank's node has changed at this horizon. */
void sieve_update(Trail *trail, Bank *bank, Horizon horizon);

/* The banks that could have this much for one replica. */
const BankSet *sieve_banks(const Pool *pool, View view, int64_t gpu_milli);
size_t sieve_count_banks(const Pool *pool, View view, int64_t gpu_milli);

size_t sieve_count(const Pool *pool, const BankSet *set);

/* Whether so many banks couldn't hold these replicas with GPUs, even if they were vacant. */
bool sieve_are_too_few(const Pool *pool, size_t bank_count, const PodSet *set);

/* The caller frees the copy. */
BankSet *sieve_copy(const Pool *pool, const BankSet *set);
void sieve_add(BankSet *set, size_t bank_index);

/* The next bank of the set, or of the pool if that is NULL; the first if `after` is NULL. */
Bank *sieve_next(const Pool *pool, const BankSet *set, const Bank *after);

/* Whether nothing will be on the bank or its node. */
bool sieve_is_vacant(const Bank *bank);

/* As sieve_next(), but passes over the vacant banks that are like `vacant`, which may be NULL. */
Bank *sieve_next_unlike(const Pool *pool, const BankSet *set, const Bank *after,
                        const Bank *vacant);

/* How many that passes over from this bank on, itself included. */
size_t sieve_count_alike(const Bank *vacant);
