/* Keeps a helper process asking the driver about the GPUs, and passes on its reports, which are
 * those of gpus_list.h, one on each line. A helper that hangs or dies is replaced. */
#pragma once

#include "local/hardware.h"

typedef struct Monitor Monitor;

/* Fails only on a bad setting. Fake GPUs get no helper. */
Monitor *monitor_create(HardwareSpec spec, GError **error);
void monitor_destroy(Monitor *monitor);

/* As hardware_gpus(); NULL if they are fake. */
const GArray *monitor_gpus(const Monitor *monitor);
