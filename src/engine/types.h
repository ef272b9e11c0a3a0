/* What the engine is told: the rules, the teams, the nodes and the jobs. It knows them by number
 * only; names live in the catalog. The engine copies whatever it is given. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/units.h"

/* Chosen by the caller. Of two jobs that are otherwise equal, the lower id goes first. */
typedef int64_t JobId;

/* Indexes from 0, chosen by the caller. */
typedef int32_t TeamId;
typedef int32_t PoolId;
typedef int32_t NodeId;
typedef int32_t UserId;

enum {
    NO_ID = -1,
    MOST_GPUS_PER_NODE = 1024,
    MOST_REPLICAS = 100000,
};

typedef struct {
    Millis grace;           /* from notice to a victim's deadline */
    Millis teardown;        /* past that deadline, when a claimant stops counting on the victim */
    Millis min_runtime;     /* a standard job is safe this long after each start */
    Millis rebalance_after; /* the wait after which a job may take from heavier borrowers */
    Millis max_loss;        /* the most unsaved running time that rebalancing may cost a job */
    Millis hold_after;      /* the wait after which GPUs are held for a large job */
    Millis half_life;       /* of the memory of past borrowing */
    Millis stop_borrowing_after; /* the running time that a job may lose, over several notices */
    Millis max_grace;            /* the longest that a job may ask for; no less than `grace` */
    Millis keep_booked_free;     /* from a booking's start; after that its idle GPUs are lent */
} Rules;

/* A cap on the GPUs used in some pools together. */
typedef struct {
    const PoolId *pools;
    size_t pool_count; /* 0: every pool */
    int64_t gpu_milli;
} Limit;

/* So many pieces of a private cluster, each with this many GPUs together on a node. */
typedef struct {
    int32_t count;
    int32_t gpus;
} Shape;

/* What a team owns in one pool. Its descendants' guarantees come out of this. */
typedef struct {
    PoolId pool;
    int64_t gpus;
    int64_t lend_limit_milli; /* or UNLIMITED */
    Shape shape;              /* of some or all of `gpus`; the rest come as they are dealt */
} Guarantee;

/* A team owns this many more GPUs for a while, out of those that nobody owns. They are cleared of
 * borrowers in time for `from`. If there are too few, the booking shrinks and no guarantee does. */
typedef struct {
    TeamId team;
    PoolId pool;
    int64_t gpus;
    Millis from;
    Millis until;
} Booking;

typedef struct {
    TeamId parent; /* or NO_ID */
    int64_t weight_milli;
    const Guarantee *guarantees;
    size_t guarantee_count;
    const Limit *limits; /* on the team and its descendants together */
    size_t limit_count;
    const Limit *user_limits; /* on each user's jobs in this team */
    size_t user_limit_count;
    bool least_served_first; /* among equal priorities, the user who has had least goes first */
} TeamSpec;

typedef struct {
    int64_t cost_milli;  /* what one GPU counts for in fair shares */
    TeamId dedicated_to; /* only it and its descendants may use these nodes; or NO_ID */
} PoolSpec;

typedef struct {
    Rules rules;
    size_t pool_count;
    const TeamSpec *teams; /* by TeamId; the parents form no cycle */
    size_t team_count;
    const PoolSpec *pools; /* by PoolId; NULL if all cost 1 and none is dedicated */
    const Booking *bookings;
    size_t booking_count;
} EngineConfig;

/* How the GPUs of a node reach each other, fastest first. */
typedef enum {
    LINK_NVLINK,
    LINK_PCIE_SWITCH,
    LINK_NUMA_NODE,
    LINK_KINDS
} LinkKind;

typedef struct {
    PoolId pool; /* NO_ID: the GPU is gone */
    bool failed;
    bool taken; /* by work outside the engine: nothing is placed on it, and no guarantee shrinks */
    int32_t islands[LINK_KINDS]; /* those with one number are so linked; 0: unknown */
} GpuSpec;

/* A time in which nothing new is placed on a GPU, or on all of a node's if `gpu` is NO_ID. */
typedef struct {
    int32_t gpu;
    Millis from;
    Millis until;
} Drain;

typedef struct {
    int64_t cpu_milli;  /* or UNLIMITED */
    int64_t memory_mib; /* or UNLIMITED */
    const GpuSpec *gpus;
    size_t gpu_count;
    bool closed; /* down or cordoned: nothing new is placed here, and what runs is left alone */
    const Drain *drains;
    size_t drain_count;
    /* By level (rack, zone, ...), which one it is in, or NO_ID. The caller numbers both from 0. */
    const int32_t *domains;
    size_t level_count;
} NodeSpec;

typedef enum {
    CLASS_STANDARD,
    CLASS_OPPORTUNISTIC,
    CLASS_PROTECTED,
} JobClass;

typedef enum {
    TIER_BORROWED,
    TIER_GUARANTEED,
} Tier;

typedef struct {
    int64_t gpu_milli; /* none, a fraction of one GPU, or whole GPUs */
    int64_t cpu_milli;
    int64_t memory_mib;
    /* Nothing else may run on its node. If it asks for GPUs it gets, and is charged for, all that
     * the node has in its pool, on the narrowest kind of node that has enough. */
    bool alone;
} Resources;

/* Identical replicas of a job. */
typedef struct {
    int32_t count;
    Resources each;
    int32_t constraint; /* 0: any node; otherwise the caller's key for the NodeFilter */
} PodSet;

typedef enum {
    TOGETHER_ANYWHERE,
    TOGETHER_PREFERRED, /* if that needs no more waiting or preempting */
    TOGETHER_REQUIRED,
} Togetherness;

/* Whether a job's replicas share one domain at a level of NodeSpec.domains. */
typedef struct {
    Togetherness need;
    int32_t level;
} Topology;

typedef struct {
    JobId id;
    TeamId team;
    UserId user; /* or NO_ID, which no user limit applies to */
    JobClass class;
    int32_t priority;
    Millis submitted_at;
    Millis time_limit;   /* declared, or NEVER; ending the job there is up to the caller */
    const PoolId *pools; /* accepted, best first */
    size_t pool_count;   /* 0: any */
    const PodSet *sets;
    size_t set_count;
    bool never_preempts;  /* it waits for free GPUs, even for those that its team owns */
    bool pools_are_equal; /* it has no preference among those that it accepts */
    /* It takes over another job's guarantee: it is first in its team's line, priority takes nothing
     * from it, and while it borrows or stops, room is kept that only heirs can take. */
    bool is_heir;
    Millis grace; /* a longer notice than the rules', up to their `max_grace`; or 0 */
    Topology topology;
    /* What preemption has cost it so far, if an earlier engine knew it. */
    Millis lost_ms;
    int32_t notices;
    /* An elastic job is a core, with its least number of replicas, and an extra of the same team
     * for each further one. An extra starts only while its core runs, and in the same pool. It is
     * last in its team's line, whatever class and priority it names; it is guaranteed if its core
     * is and there is room, and otherwise borrows as opportunistic jobs do. When the core gets
     * notice so do its extras; when it ends in any other way, ending them is up to the caller. */
    bool is_extra;
    JobId core;
} JobSpec;

/* Where one replica runs. A job's replicas are numbered through its sets, in order. */
typedef struct {
    NodeId node;
    const int32_t *gpus; /* indexes into the node's NodeSpec.gpus */
    size_t gpu_count;
} Placement;

/* A question to the NodeFilter, with the plan that it is part of: see trial.h. */
typedef struct Trial Trial;

/* Whether a replica with this constraint may run on this node. `trial` is NULL when the question
 * is whether it ever could, whatever runs anywhere. */
typedef bool (*NodeFilter)(void *context, int32_t constraint, NodeId node, const Trial *trial);
