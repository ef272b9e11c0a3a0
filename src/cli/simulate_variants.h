/* The scenarios that `simulate` is asked for: each policy on each cluster. */
#pragma once

#include "cli/inputs.h"
#include "whatif/study.h"

/* A nodes file, or a change to the first one. */
typedef struct {
    const char *path;
    NodeChange change; /* its count is 0 for a file */
} ClusterChoice;

typedef struct {
    const char *policies[MOST_SCENARIOS];
    size_t policy_count;
    ClusterChoice clusters[MOST_SCENARIOS]; /* the first is never a change */
    size_t cluster_count;
    const char *jobs;
    FileHints hints;
    Replay *replay; /* in place of `jobs`, and of a policy or a cluster with no path; or NULL */
} VariantChoices;

typedef struct {
    size_t count;
    Inputs *inputs[MOST_SCENARIOS];
    Scenario scenarios[MOST_SCENARIOS];
    char *labels[MOST_SCENARIOS];
    char *jobs_label;
} Variants;

/* Says every warning and error on stderr. NULL means wrong input. */
Variants *variants_read(const VariantChoices *choices);
void variants_destroy(Variants *variants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variants, variants_destroy)
