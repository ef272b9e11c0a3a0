/* What a policy says of jobs that hold GPUs and don't use them: docs/idle.md. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

typedef enum {
    IDLE_REPORT,
    IDLE_DEMOTE,
    IDLE_END,
} IdleAction;

typedef struct {
    Millis after;        /* until the warning; or NEVER */
    int64_t below_milli; /* thousandths of a per cent */
    Millis warning;      /* from the warning to the action */
    IdleAction then;
    bool includes_protected; /* otherwise those are only reported */
} IdleRules;

const char *idle_action_name(IdleAction action);
