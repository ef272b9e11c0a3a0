/* Reads a nodes file, in our own layout (docs/simulator.md) or another (docs/traces.md). */
#pragma once

#include "sim/cluster.h"
#include "sim/layout.h"

/* Adds its GPUs to the catalog. Of `hints`, which may be NULL, only those about dates count.
 * `warnings` is as for sheet_open(). */
Cluster *node_file_read(const char *path, const FileHints *hints, Catalog *catalog,
                        GPtrArray *warnings, GError **error);
