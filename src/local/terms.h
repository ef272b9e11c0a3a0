/* What the service tells the supervisor of one run. */
#pragma once

#include "base/json.h"
#include "ledger/record.h"
#include "local/process.h"

typedef struct {
    GStrv variables; /* NAME=VALUE, for the command */
    char *ending_path;
    int notice_signal;
    Millis grace;
    Millis time_left; /* until the time limit, or NEVER */
} Terms;

/* For a job that has its GPUs. `sees_only_own`: it is denied the others. */
json_t *terms_write(const Record *record, int32_t replica, ProcessId supervisor,
                    const char *ending_path, Millis grace, bool sees_only_own);

Terms *terms_read(const json_t *json, GError **error);
void terms_destroy(Terms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_destroy)

#define TERMS_RUN_VARIABLE "GPUAAS_RUN_ID"

/* The supervisor that a process's environment names, by which a run's processes can be found even
 * when that is gone; or no process. May block. */
ProcessId terms_read_mark(pid_t pid);
