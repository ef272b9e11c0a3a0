/* Starts `gpuaas probe-gpus`, the helper process that asks the driver. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#define PROBE_LIMIT_VARIABLE "GPUAAS_PROBE_TIMEOUT"

typedef struct {
    Millis limit; /* for one report */
    Millis interval;
} ProbeTiming;

/* From the environment. */
bool gpus_probe_timing(ProbeTiming *timing, GError **error);

/* It reports once if `interval` is NEVER, and ends with this process. The caller reaps it. */
bool gpus_probe_start(Millis interval, int report_fd, GPid *pid, GError **error);
