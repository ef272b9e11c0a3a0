/* Finds this server's GPUs through NVML, or makes up fake ones. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "engine/types.h"
#include "local/process.h"

enum {
    UNKNOWN_MIB = -1
};

typedef struct {
    ProcessId id;       /* only the pid, if there is no such process for us to see */
    int64_t memory_mib; /* or UNKNOWN_MIB */
    bool only_draws;    /* as a desktop does */
    /* The rest is of a process that we see. */
    uid_t uid;  /* in a rootless container, of whoever made that */
    char *user; /* NULL unless we see it */
    char *name;
    Millis started_at;
    ProcessId run; /* the supervisor of the job that has started its container; or none */
} GpuProcess;

/* What names a GPU's device files. */
typedef struct {
    bool is_known;
    int minor;        /* of the card; its index may differ */
    bool is_instance; /* of MIG, with these ids: */
    int gpu_instance;
    int compute_instance;
} GpuFiles;

typedef struct {
    int index; /* in PCI bus order, as CUDA counts with CUDA_DEVICE_ORDER=PCI_BUS_ID */
    char *uuid;
    char *model;        /* NULL if the GPU didn't answer */
    int64_t memory_mib; /* 0: unknown */
    char *fault;        /* why it can't be used, or NULL */
    bool is_measured;
    int utilisation; /* per cent, over the last second or less */

    char *card; /* the UUID of the whole card; NULL if that didn't answer */
    GpuFiles files;
    int32_t islands[LINK_KINDS]; /* as in GpuSpec */
    int xid;                     /* a fatal one since the last report, or 0 */
    Millis xid_at;               /* when the service heard of it; in no report */
    int64_t used_mib;            /* 0 if unknown */
    GArray *processes;           /* of GpuProcess */
    char *doubt;                 /* why there may be more processes than these, or NULL */
} Gpu;

/* Each returns an array of Gpu, by index, that frees their strings. */

/* From a list such as "4xH100,4xA100". */
GArray *gpus_fake(const char *list, GError **error);

/* Asks a helper process, so that a driver that hangs or crashes costs only an error. Finding no
 * GPU is an error too. */
GArray *gpus_discover(GError **error);

/* For a service that is starting. If the driver fails or is slow, it gives the GPUs that were last
 * remembered in this folder, so that the jobs on them are still looked after. */
GArray *gpus_discover_or_recall(const char *state_path, GError **error);
void gpus_remember(const char *state_path, const GArray *gpus);
