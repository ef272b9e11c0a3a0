/* Finds this server's GPUs through NVML, or makes up fake ones. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    int index; /* in PCI bus order, as CUDA counts with CUDA_DEVICE_ORDER=PCI_BUS_ID */
    char *uuid;
    char *model;        /* NULL if the GPU didn't answer */
    int64_t memory_mib; /* 0: unknown */
    char *fault;        /* why it can't be used, or NULL */
    bool is_measured;
    int utilisation; /* per cent, over the last second or less */
} Gpu;

/* Each returns an array of Gpu, by index, that frees their strings. */

/* From a list such as "4xH100,4xA100". */
GArray *gpus_fake(const char *list, GError **error);

/* Asks a helper process, so that a driver that hangs or crashes costs only an error. Finding no
 * GPU is an error too. */
GArray *gpus_discover(GError **error);
