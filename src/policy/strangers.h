/* What a policy says of processes that use a GPU outside any job: docs/server-gpus.md. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

typedef enum {
    STRANGERS_REPORT,
    STRANGERS_WARN,
    STRANGERS_END,
} StrangerAction;

typedef struct {
    int64_t leftover_mib; /* a GPU with no more than this in use counts as empty */
    StrangerAction then;
    Millis warning;             /* from the warning to the end */
    bool includes_system_users; /* otherwise theirs are only reported */
} StrangerRules;
