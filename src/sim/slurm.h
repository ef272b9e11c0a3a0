/* How Slurm spells resources, lists of hosts and durations. */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef struct {
    char *type; /* "" if it has none */
    int64_t count;
} SlurmGpus;

typedef struct {
    int64_t gpus;
    int64_t cpus;
    int64_t memory_mib;
    int64_t nodes;
    GString *types;  /* "a100|h100", or "" */
    bool has_shares; /* of a GPU, in units whose size only the cluster's settings tell */
} SlurmTres;

void slurm_tres_clear(SlurmTres *tres);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SlurmTres, slurm_tres_clear)

/* A whole job's "cpu=8,gres/gpu:a100=2,gres/gpu=2,mem=64G,node=1". */
bool slurm_parse_tres(const char *text, SlurmTres *tres, GError **error);

/* A node's "gpu:a100:4(S:0-1),gpu:h100:4,shard:32", as an array of SlurmGpus. */
GArray *slurm_parse_gres(const char *text, GError **error);

/* The names in "gpu[08-11,15],login". The array frees them. */
GPtrArray *slurm_expand_hosts(const char *text, GError **error);

/* Slurm's two-part durations are minutes and seconds. False for any other text. */
bool slurm_parse_short_duration(const char *text, Millis *duration);
