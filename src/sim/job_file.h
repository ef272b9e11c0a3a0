/* Reads a jobs file, in our own layout (docs/simulator.md) or another (docs/traces.md). */
#pragma once

#include "base/json.h"
#include "sim/cluster.h"
#include "sim/layout.h"
#include "sim/trace.h"

typedef struct {
    const char *path;
    const FileHints *hints;
    Catalog *catalog; /* with the cluster's GPUs in it already */
    const Cluster *cluster;
} JobFile;

/* `warnings` is as for sheet_open(). `account` is set to the layout, the number of rows, and those
 * that were skipped or interpreted. */
Trace *job_file_read(const JobFile *file, json_t **account, GPtrArray *warnings, GError **error);
