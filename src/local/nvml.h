/* Asks NVIDIA's driver about its GPUs. Any call into it can hang or crash, so this is for the
 * helper process alone: everyone else uses gpus_discover(). */
#pragma once

#include "local/gpus.h"

/* An array as in gpus.h, with at least one Gpu. */
GArray *nvml_read_gpus(GError **error);
