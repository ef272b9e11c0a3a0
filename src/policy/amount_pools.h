/* The pools that an amount in a policy is about, as arrays of PoolId that the resolution owns. An
 * unknown model is one of its problems. */
#pragma once

#include "policy/resolution.h"

/* The pools that an amount names: all of them for a plain number, NULL for an unknown model. */
GArray *amount_pools(Resolution *resolution, TeamId team, const PolicyAmount *amount);

/* Dedicated nodes are owned besides any guarantee, and are no part of one. */
const GArray *amount_pools_to_own(Resolution *resolution, TeamId team, const PolicyAmount *amount);

/* A plain number limits everything, slices too. */
const GArray *amount_pools_to_limit(Resolution *resolution, TeamId team,
                                    const PolicyAmount *amount);

/* Whether the pools have GPUs of several models; if so, `models` has two of them. */
bool amount_pools_are_mixed(const Catalog *catalog, const GArray *pools, const char *models[2]);
