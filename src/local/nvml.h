/* Asks NVIDIA's driver about its GPUs. Any call into it can hang or crash, so this is for the
 * helper process alone: everyone else uses gpus_discover(). */
#pragma once

#include "local/gpus.h"

typedef struct Nvml Nvml;

Nvml *nvml_open(GError **error);
void nvml_close(Nvml *nvml);

/* The GPUs as they are now: an array as in gpus.h, with at least one Gpu. */
GArray *nvml_read_gpus(Nvml *nvml, GError **error);
