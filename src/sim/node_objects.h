/* Reads what `kubectl get nodes -o json` prints, as the service would see those nodes. */
#pragma once

#include "sim/cluster.h"

/* `warnings` is as for sheet_open(). */
bool node_objects_read(const char *path, const char *text, Cluster *cluster, Catalog *catalog,
                       GPtrArray *warnings, GError **error);
