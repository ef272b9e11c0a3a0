/* Starts `gpuaas probe-gpus`, the helper process that asks the driver. */
#pragma once

#include <signal.h>

#include "base/error.h"
#include "base/units.h"

#define PROBE_LIMIT_VARIABLE "GPUAAS_PROBE_TIMEOUT"

/* Makes a helper that reports at intervals look again at once. */
#define PROBE_AGAIN_SIGNAL SIGUSR1

enum {
    PROBE_PATIENCE_MS = 3000 /* for which anything else waits on the driver */
};

typedef struct {
    Millis limit; /* for one report */
    Millis interval;
    Millis xid_rest; /* for which a GPU is out of use after a fatal Xid */
} ProbeTiming;

/* From the environment. */
bool gpus_probe_timing(ProbeTiming *timing, GError **error);

/* It reports once if `interval` is NEVER, and ends with this process. The caller reaps it. */
bool gpus_probe_start(Millis interval, int report_fd, GPid *pid, GError **error);

/* For the helper, between its reports. */
void gpus_probe_rest(int64_t rest_us);
