/* What a row of a jobs file can say, and where other programs' files say it. */
#pragma once

#include "sim/layout.h"

enum {
    ID,
    TEAM,
    SUBMIT,
    DURATION,
    GPUS,
    REPLICAS,
    CPUS,
    MEMORY,
    MODEL,
    GPU_MEMORY,
    USER,
    PRIORITY,
    CLASS,
    TIME_LIMIT,
    MAX_WAIT,
    STOP_DELAY,
    CHECKPOINT,
    RESTART_COST,
    GRACE,
    REQUEUE,
    EXCLUSIVE,
    REQUIRE_TOPOLOGY,
    PREFER_TOPOLOGY,
    MAX_REPLICAS,

    START,
    END,
    TOTAL_GPUS,
    TOTAL_CPUS,
    GPU_MILLI,
    CPU_MILLI,
    TRES,
    REQUESTED_TRES,
};

extern const TableKind JOBS_TABLE;
