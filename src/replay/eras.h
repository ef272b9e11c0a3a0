/* The rules of a period over time: its policies, pauses, bookings and drains. */
#pragma once

#include "replay/assumptions.h"
#include "replay/recorded.h"
#include "sim/cluster.h"

/* Adds the bookings and drains that were made by command. Returns how many bookings it had to leave
 * out, as the policy lacks their team even after `moves`. */
int64_t eras_add_arrangements(Policy *policy, const Recorded *recorded, const GPtrArray *moves);

/* Has the catalog know every team of the recorded policies. */
bool eras_add_teams(Catalog *catalog, const Recorded *recorded, GError **error);

/* Call it last, when the catalog has all its teams and the cluster its nodes. With `is_as_ran` the
 * policy changes as it did; otherwise the catalog's holds throughout. */
void eras_add(Cluster *cluster, const Catalog *catalog, const Recorded *recorded, bool is_as_ran,
              const GPtrArray *moves, Assumptions *assumptions);
