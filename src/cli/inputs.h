/* The files that `policy check` and `simulate` are given, read and checked against each other. */
#pragma once

#include "replay/replay.h"
#include "sim/layout.h"
#include "sim/resize.h"

typedef struct {
    const char *policy;
    const char *nodes;        /* or NULL */
    const char *jobs;         /* or NULL; needs nodes */
    const NodeChange *change; /* to the nodes; or NULL */
    GHashTable *said; /* a set of the warnings not to say again, which it adds to; or NULL */
    Replay *replay; /* gives the jobs, and the policy and the nodes where they are NULL; or NULL */
    const FileHints *hints; /* may be NULL if there are no jobs */
} InputPaths;

typedef struct {
    Catalog *catalog;
    Cluster *cluster; /* NULL with no nodes file */
    Trace *trace;     /* NULL with no jobs file */
    json_t *account;  /* of the jobs file, as for job_file_read(); or NULL */
} Inputs;

/* Says every warning and error on stderr. NULL means wrong input. */
Inputs *inputs_read(const InputPaths *paths);
void inputs_destroy(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_destroy)
