/* A reason is data: a code and its numbers. policy/words.h puts it into words.
 * Each code lists the fields that it sets; ids that it doesn't set are NO_ID. */
#pragma once

#include "engine/types.h"

typedef enum {
    REASON_NONE,

    /* Why a job can never run. */
    REASON_NO_SUCH_MODEL,      /* no node has a GPU that it accepts */
    REASON_DEDICATED,          /* pool, team (whose it is) */
    REASON_LARGER_THAN_NODE,   /* wanted, available: GPUs of a replica, and of the largest node */
    REASON_NO_NODE_FITS,       /* no node with the GPUs has the CPUs, memory or constraints too */
    REASON_LARGER_THAN_POOL,   /* wanted, available: replicas asked for, and that would fit */
    REASON_LARGER_THAN_DOMAIN, /* level; wanted, available: likewise, in the best domain */
    REASON_ABOVE_TEAM_LIMIT,   /* team (whose limit), wanted, limit */
    REASON_ABOVE_USER_LIMIT,   /* team, wanted, limit */
    REASON_ABOVE_LEND_LIMITS,  /* pool, wanted, available: the most that the team could ever use */

    /* Why it isn't guaranteed. For a protected job the first three mean that it can never run. */
    REASON_NO_GPUS_ASKED,       /* a job with no GPU is always a borrower */
    REASON_OWNS_NONE,           /* team: it owns none of the accepted models */
    REASON_LARGER_THAN_OWNED,   /* team, pool, wanted, limit (owned): in number or in shape */
    REASON_OPPORTUNISTIC,       /* its class only borrows */
    REASON_CORE_BORROWS,        /* job: an extra is guaranteed only if that, its core, is */
    REASON_GUARANTEE_IN_USE,    /* team, pool, wanted, limit (owned), available (unused) */
    REASON_BEHIND_EARLIER_JOB,  /* team, pool, job: that one waits for the team's GPUs first */
    REASON_PLACE_NOT_AVAILABLE, /* team, pool: there is room, but on no node where it can run */
    REASON_PAUSED,              /* team, pool: there is room, but preemption is paused */

    /* Why it can't borrow now. */
    REASON_TEAM_LIMIT,    /* team (whose limit), wanted, limit, available */
    REASON_USER_LIMIT,    /* team, wanted, limit, available */
    REASON_LEND_LIMIT,    /* pool, wanted, available (idle and lent), limit (idle but not lent) */
    REASON_NO_IDLE_GPUS,  /* pool, wanted, available (idle) */
    REASON_FRAGMENTED,    /* pool, wanted, available (idle, but not together) */
    REASON_CPU_OR_MEMORY, /* pool (if it asks for GPUs): nodes with the GPUs lack one of these */
    REASON_CONSTRAINTS,   /* pool (likewise): its constraints exclude the nodes with room */
    REASON_NODE_IN_USE,   /* pool (likewise): it needs a node to itself, and none is empty */
    REASON_NODE_TAKEN,    /* pool (likewise), job: that one has the node with room to itself */
    REASON_TOPOLOGY,      /* pool (likewise), level: there is room, but not in one domain */
    REASON_DRAINED,       /* pool: the room is drained */
    REASON_TAKEN,         /* pool: the room is taken by work outside the engine */
    REASON_HELD,          /* pool (likewise), job: the room is held for that job */
    REASON_BOOKED,        /* pool, team (who has booked the room), until (when it is lent again) */
    REASON_LOST_TOO_MUCH, /* team, lost_ms (in all): it waits for the GPUs of its team instead */
    REASON_BUDGET_SPENT,  /* team (whose budget), until (when there is a new one) */
    REASON_CORE_WAITS,    /* job: an extra starts only while that, its core, runs */

    /* It has a place, and waits for it to empty. */
    REASON_VICTIMS_STOPPING, /* pool, until: their deadline */
    REASON_MIN_RUNTIME,      /* pool, until: when its victims can be given notice */
    REASON_HOLDING,          /* pool, until (or NEVER): GPUs are held for it as they come free */

    /* Why it is preempted or demoted. Each sets pool, job (the claimant), team (the claimant's),
     * wanted (by the claimant) and, for a preemption, until (the deadline) and lost_ms. */
    REASON_RECLAIM,   /* an owner wants its GPUs back */
    REASON_PRIORITY,  /* a job of its own team goes first */
    REASON_YIELD,     /* it is opportunistic */
    REASON_REBALANCE, /* its team has borrowed more than its share for long */
    REASON_BOOKING,   /* `team` has booked the GPUs; there is no job */

    /* Why it is demoted with no claimant. */
    REASON_GUARANTEE_LOWERED, /* team, pool, limit (owned now) */
    REASON_BOOKING_ENDED,     /* likewise */

    /* For the admin. pool, wanted (promised), available (healthy); over once that is enough. */
    REASON_SHORTFALL,
} ReasonCode;

typedef struct {
    ReasonCode code;
    PoolId pool;
    TeamId team;
    JobId job;
    int32_t level; /* of the topology */
    /* In thousandths of a GPU, unless the code says otherwise. */
    int64_t wanted;
    int64_t available;
    int64_t limit;
    Millis until;
    Millis lost_ms; /* running time since the victim's start or last checkpoint */
} Reason;

static inline Reason reason_new(ReasonCode code)
{
    return (Reason){.code = code, .pool = NO_ID, .team = NO_ID, .job = NO_ID};
}
