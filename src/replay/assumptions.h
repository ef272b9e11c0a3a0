/* What a replay had to take for granted, and how often. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

typedef enum {
    ASSUMED_RUNNING_AT_START,
    ASSUMED_WAITING_AT_START,
    ASSUMED_RUNNING_AT_END,
    ASSUMED_WAITING_AT_END,
    ASSUMED_CANCELLED_WAITING,
    ASSUMED_CANCELLED_RUNNING,
    ASSUMED_FAILED,
    ASSUMED_NOT_REQUEUED,
    ASSUMED_LENGTH,
    ASSUMED_RESTARTED,
    ASSUMED_RESUMED,
    ASSUMED_CHECKPOINTS,
    ASSUMED_HELD,
    ASSUMED_NEVER_QUEUED,
    ASSUMED_ELASTIC,
    ASSUMED_MIXED_GANG,
    ASSUMED_INTERACTIVE,
    ASSUMED_IDLE,
    ASSUMED_PODS,
    ASSUMED_UNMANAGED,
    ASSUMED_WATCHED,
    ASSUMED_STRANGERS,
    ASSUMED_NODE_CHANGES,
    ASSUMED_ARRANGEMENTS,
    ASSUMED_PAUSES,
    ASSUMED_POLICY_CHANGES,
    ASSUMED_POLICY_SKIPPED,
    ASSUMED_BUDGETS,
    ASSUMED_TEAM_MOVED,
    ASSUMED_TEAM_DERIVED,
    ASSUMED_BOOKING_DROPPED,
    ASSUMED_COUNT
} Assumption;

typedef struct {
    int64_t counts[ASSUMED_COUNT];
} Assumptions;

/* For what is counted once for each variant: keeps the highest count. */
static inline void assumptions_raise(Assumptions *assumptions, Assumption which, int64_t count)
{
    assumptions->counts[which] = MAX(assumptions->counts[which], count);
}

/* [{code, count, message}] of those that were made. */
json_t *assumptions_view(const Assumptions *assumptions);

/* Those that were made and can set a replay apart from what happened, as "pods (12)". */
json_t *assumptions_list_suspects(const Assumptions *assumptions);
