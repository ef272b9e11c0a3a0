/* A job that has waited long takes from teams that borrow more than their share. */
#pragma once

#include "engine/sieve.h"

/* Whether any job borrows beyond its team's share by enough that this one could take its
 * place. Cheap after the first call of a turn, and may err towards true. */
bool rebalance_may_find_victims(Engine *engine, const Job *job);

/* The same for any of the team's jobs that asks for at least so much. */
bool rebalance_may_help_team(Engine *engine, const Team *team, int64_t least_milli);

/* Adds the pool's banks where taking the place of borrowers could make room for one of the job's
 * replicas, which are all alike. */
void rebalance_add_banks(const Engine *engine, const Job *job, const Pool *pool, BankSet *banks);

/* Whether the borrowers that it could take have so many of the pool's GPUs. May err towards true.
 */
bool rebalance_could_free(const Engine *engine, const Job *job, const Pool *pool, int64_t milli);

/* Whether another team borrows more for its weight than the job's would with it. */
bool rebalance_is_deserved(const Engine *engine, const Job *job);
