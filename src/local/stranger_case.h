/* What the policy has done about one process that uses a GPU outside any job: it is reported, then
 * warned, then sent SIGTERM, and then SIGKILL. */
#pragma once

#include "local/gpus.h"
#include "service/service.h"

typedef struct {
    bool is_reported;
    StrangerAction warned_of;
    Millis ends_at;   /* or NEVER */
    Millis killed_at; /* NEVER until it has had SIGTERM */
} StrangerCase;

StrangerCase stranger_case_open(void);

/* Takes the step that is due. The process must be one that we see. */
void stranger_case_pursue(StrangerCase *file, Service *service, const GpuProcess *process,
                          const Gpu *gpu);

/* It has left its GPUs or joined a job. If it comes back it has a whole warning again. */
void stranger_case_drop(StrangerCase *file);
