/* What a job asked of the engine when it first joined the queue, and when that was. A job's record
 * forgets both, and a replay needs them. */
#pragma once

#include "ledger/ledger.h"

void demands_note(Ledger *ledger, const Record *record);

typedef struct {
    Millis queued_at; /* NEVER if it was held all along */
    PodSet replicas;
    bool is_mixed;        /* its pods differ, and `replicas` is the nearest with equal ones */
    const char *topology; /* interned; or NULL */
    bool needs_topology;
    bool never_preempts;
} FirstDemand;

FirstDemand demands_find(Ledger *ledger, const Record *record);
