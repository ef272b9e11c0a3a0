/* The nodes of a period, with what happened to them in it. */
#pragma once

#include "replay/assumptions.h"
#include "replay/recorded.h"
#include "sim/cluster.h"

/* Adds their GPUs to the catalog. A node has the most GPUs that it ever had: those that it lacked
 * for a while count as failed then. */
Cluster *hardware_rebuild(const Recorded *recorded, Catalog *catalog, Assumptions *assumptions);
