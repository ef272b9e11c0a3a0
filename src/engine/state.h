/* The engine's state, for the files of this folder alone. docs/architecture.md has the ideas.
 *
 * Invariants, between calls:
 *
 * - Space has two horizons. `now` is what running and stopping jobs leave free; it is what a job
 *   needs to start. `soon` is what will be free once the stopping jobs are gone and the claims
 *   have started; it is what plans are made in. `soon` is negative where a claim waits for jobs
 *   that have had no notice, which keeps newcomers away from there.
 * - Every cell has a home, and the cells at home in a bank fit in it. So there is always a way to
 *   give every team all of its private cluster at once, by preempting borrowers alone.
 * - A cell is tied to its home while guaranteed replicas are in it. Only untied cells move.
 * - Fields marked "trail" change only through TRAIL_SET, so that any attempt can be undone. Lists
 *   and trees change only once a plan is final. */
#pragma once

#include "engine/engine.h"
#include "engine/trail.h"

typedef struct Account Account;
typedef struct Bank Bank;
typedef struct Cell Cell;
typedef struct Job Job;
typedef struct Line Line;
typedef struct Mix Mix;
typedef struct Pool Pool;
typedef struct Request Request;
typedef struct Team Team;

typedef enum {
    NOW,
    SOON,
    HORIZON_COUNT
} Horizon;

/* What counts as free, to a sieve. */
typedef enum {
    VIEW_NOW,
    VIEW_SOON,
    VIEW_WITHOUT_OPPORTUNISTIC, /* soon, if those jobs left too */
    VIEW_COUNT
} View;

#define TIER_COUNT 2

/* Counts the changes that could let a waiting job in. What failed in this round fails again. */
typedef int64_t Round;
#define NO_ROUND ((Round)-1)

/* Counts, from 1, the searches for a claim or a borrower to serve. Nothing changes during one. */
typedef int64_t Turn;

/* Requests, each as the bit of its slot in Engine.request_slots. Several may share one. */
#define REQUEST_SLOTS 256
typedef struct {
    uint64_t words[REQUEST_SLOTS / 64];
} RequestSet;

/* Why a line can't borrow, as it was last worked out: see refusal.h. */
typedef struct {
    Reason reason;
    Round round;
    Turn turn;
} Refusal;

/* ---- Hardware ---- */

/* One GPU. */
typedef struct {
    GpuSpec spec;
    Bank *bank;                        /* NULL unless new work may go here */
    int64_t free_milli[HORIZON_COUNT]; /* trail */
    int64_t opportunistic_milli;       /* trail: of the jobs of that class that are charged */
    bool drained;
    Cell *cell;               /* trail: whose guaranteed work is on it */
    int64_t guaranteed_milli; /* trail */
} Card;

typedef struct {
    NodeId id;
    bool closed;
    Resources size;
    int64_t used_cpu_milli[HORIZON_COUNT];  /* trail */
    int64_t used_memory_mib[HORIZON_COUNT]; /* trail */
    int32_t residents[HORIZON_COUNT];       /* trail: replicas */
    int32_t loners[HORIZON_COUNT];          /* trail: those of them that must be alone */
    Resources load;                         /* from outside the engine; part of what is used */
    Drain *drains;
    size_t drain_count;
    int32_t *domains;
    size_t level_count;
    Card *cards;
    size_t card_count;
    GPtrArray *replicas; /* of all jobs with a place here; those of one job are adjacent */
} Node;

/* Who is in a bank, as far as a borrower cares: see score.c. A team is NO_ID if there is none. */
typedef struct {
    int64_t version;      /* of the bank, when this was noted */
    int64_t wanted_milli; /* what the owner's cell has left */
    TeamId owner;         /* one that has a tied cell with GPUs left */
    TeamId rival;         /* one that has a borrower which may be promoted */
} Tenants;

/* What one class of the jobs on a node has to lose. */
typedef struct {
    int64_t gpu_milli;
    Millis first_saved_at;
    Millis last_saved_at;
    double unsaved_work; /* as of the last save */
} Stake;

/* See stakes.h. */
typedef struct {
    int64_t version;        /* of the bank, when this was noted */
    int64_t workless_milli; /* the GPUs of claims and extras, which lose no work */
    Stake opportunistic;
    Stake standard;
} Stakes;

/* The GPUs of one pool on one node. */
struct Bank {
    /* First what a search reads of every bank that it passes. */
    int64_t version; /* trail: new whenever a tenant may have come, left, saved or filled a cell */
    int64_t idle_milli[HORIZON_COUNT]; /* trail */
    Tenants tenants;
    Node *node;
    Pool *pool;

    Resources size;      /* its usable GPUs, with their share of the node */
    Resources tied;      /* trail: the cells that are tied here */
    Resources housed;    /* trail: all the cells at home here */
    Cell *cells;         /* trail: a list through Cell.next */
    int64_t whole_cards; /* trail: idle soon */
    size_t alike_until;  /* the index of the next bank whose node has another size */
    int32_t installed_gpus;
    int grades[VIEW_COUNT]; /* trail: see sieve.c */
    Stakes stakes;
};

/* A piece of a team's private cluster: a whole node, or a remainder. */
struct Cell {
    Account *account;
    Resources size;
    bool whole_node;
    Millis ends_at; /* with its booking; NEVER if owned or on a pool's only node; 0 for the root */
    Bank *home;     /* trail */
    Cell *next;     /* trail */
    Resources used; /* trail; a card counts whole, however little of it is used */
    int64_t replica_count;   /* trail */
    int64_t protected_count; /* trail: those of them that are protected */
};

typedef struct {
    Cell *items;
    size_t count;
} Cells;

/* How much jobs insist on a pool: see mix.h. */
typedef struct {
    double insisted_milli;
    double scarcity; /* what each GPU of it costs extra */
} Taste;

struct Pool {
    PoolId id;
    bool stale; /* has no banks or cells until layout_refresh() */
    Bank *banks;
    size_t bank_count;
    size_t most_banks; /* that there is space for */
    uint64_t *sieve;   /* trail: see sieve.h */
    Cells cells;
    Cells promised_cells; /* as they would be with every GPU healthy; these have no homes */
    int64_t gpus;
    int64_t healthy_gpus;
    int64_t promised_gpus;
    int64_t widest_gpus;
    int64_t idle_milli[HORIZON_COUNT]; /* trail */
    bool has_strays; /* jobs on its GPUs that began while those were of another pool */
    int64_t told_shortfall;
    PoolSpec spec;
    Millis changes_at; /* when a drain or a booking next begins or ends */
    int64_t drained_gpus;
    int64_t taken_gpus;
    Taste taste;
    Job *hold;
    GArray *former_homes; /* from when it was dissolved: see homes.h; or NULL */
};

/* ---- Teams ---- */

/* The unused guarantee that lend limits keep from others. */
typedef struct {
    int64_t by_family_milli;
    int64_t by_children_milli;
} Withheld;

typedef enum {
    AT_PRESENT,
    WHEN_IDLE,
    AFTER_YIELDING, /* as at present, with no opportunistic jobs; only for what is withheld */
    OCCASION_COUNT
} Occasion;

/* A team in a pool. A family is a team with its descendants. */
struct Account {
    Team *team;
    Pool *pool;
    int64_t promised_gpus;
    Shape shape;
    int64_t owned_gpus;
    int64_t booked_gpus; /* part of what it owns */
    int64_t family_booked_gpus;
    bool booking_has_ended;             /* when the cells were last dealt */
    int64_t family_gpus[WHEN_IDLE + 1]; /* owned now, and with every GPU healthy */
    int64_t lend_limit_milli;
    Cells cells; /* slices of the pool's, largest first */
    Cells promised_cells;
    int64_t used_milli[TIER_COUNT];    /* trail */
    int64_t protected_milli;           /* trail; part of what is guaranteed */
    int64_t heirs_milli;               /* trail; kept for heirs that borrow or are stopping */
    int64_t family_used_milli;         /* trail */
    int64_t family_yielding_milli;     /* trail: the opportunistic part; kept for the root too */
    Withheld withheld[OCCASION_COUNT]; /* trail */
    JobId blocker;                     /* the first job that waits for room here, or NO_ID */
    bool booked_stay_open;    /* that job is protected, so later ones may still have booked cells */
    double rebalancing_level; /* of a parent: see rebalance.c */
};

/* A booking, and how far it has been met: see bookings.h. */
typedef struct {
    Booking spec;
    int64_t gpus;           /* that it has cells for now */
    int64_t due_gpus;       /* that it would have with every GPU healthy */
    int64_t untaken_milli;  /* by the team's jobs, since it began */
    int64_t kept_for_milli; /* what its keeper was made for */
} Booked;

/* How much a team or a family borrows, or a user uses; each GPU at the cost of its pool. */
typedef struct {
    int64_t present_milli;  /* trail */
    int64_t standard_milli; /* trail: the part that isn't opportunistic */
    double recent_milli;    /* a fading average of the present */
    Millis recent_at;
    /* Noted for sorting. */
    Turn sorted;
    double for_weight;
    Millis first_submitted_at;
} Share;

/* A user in a team. */
typedef struct {
    UserId user;
    int64_t *used_milli; /* trail; by PoolId */
    Share share;
    int64_t place; /* in the team's order; lower goes first */
} Member;

/* A team's lines of one class. */
typedef struct {
    RequestSet requests;
    RequestSet outranking; /* of those with a higher priority than one of the team's borrowers */
    GPtrArray *lines;      /* in rank order */
    Round tried;           /* stands for that of each line */
    /* Those found no room by displacing, and nothing has left the nodes of its borrowers since. */
    bool displacing_failed;
} ClassLines;

/* What each turn needs of a team's jobs, so that it need not visit them: see queue_lineup(). */
typedef struct {
    Millis current_until; /* -NEVER once the team has changed */
    bool has_lines;
    int32_t lowest_borrowing_priority; /* of its jobs that have a place; or INT32_MAX */
    int32_t highest_waiting_priority;  /* or INT32_MIN */
    Millis first_submitted_at;         /* of the first head */
    /* Of the standard heads with GPUs: when the next will have waited `hold_after`, and
     * `rebalance_after`; or NEVER. */
    Millis next_starves_at;
    Millis next_rebalances_at;
    int64_t least_rebalancing_milli; /* of those that have waited the latter; or UNLIMITED */
    GPtrArray *starving; /* lines that have waited the former, and are too large to be owned */
    ClassLines classes[CLASS_OPPORTUNISTIC + 1]; /* of the classes that borrow */
} Lineup;

struct Team {
    TeamId id;
    TeamSpec spec;
    Team *parent; /* the engine's root above the top teams; NULL above the root */
    int depth;    /* the root's is 0 */
    bool has_children;
    Account *accounts;   /* by PoolId */
    GHashTable *members; /* by UserId */
    Share own;
    Share family;
    Restraint restraint;
    Millis restrained_until;
    /* Jobs, in rank order. */
    GTree *heads;              /* the first of each line, with the Line as its value */
    GTree *placed[TIER_COUNT]; /* claiming and running, by Job.told_tier */
    Round awaits_place_since;  /* if it has room that it found no node for, else NO_ROUND */
    Round borrowers_tried;
    Lineup lineup;
    GArray *loans; /* see loans.h */
    bool knows_loans;
    Millis starving_served_at; /* when a job of it last started ahead of the fair order */
    int64_t extra_count;       /* in any phase */
    bool has_jobs_outside_cells;
    bool is_abridged;          /* in a copy that lacks some of its waiting jobs */
    bool changed;              /* since its guarantee was last handed out */
    bool awaits_neighbours;    /* only a change on its borrowers' nodes could give it a place */
    bool is_listed_as_waiting; /* in Engine.waiting_teams */
};

/* ---- Jobs ---- */

typedef enum {
    PHASE_QUEUED,
    PHASE_CLAIMING, /* has a place at the `soon` horizon */
    PHASE_RUNNING,
    PHASE_STOPPING,
} Phase;

/* How far a plan may go to make room. */
typedef enum {
    MEANS_FREE,      /* only what is free now */
    MEANS_PREEMPT,   /* displace the jobs that yield to this one */
    MEANS_REBALANCE, /* and those of teams that borrow more than their share */
    MEANS_HOLD,      /* wait for the jobs in the way to end */
} Means;

typedef struct {
    Job *job;
    const PodSet *set;
    Node *node;     /* trail */
    int32_t *cards; /* trail */
    size_t card_count;
    Cell *cell;        /* trail; NULL if borrowed, or if the cell was lost to a shortfall */
    bool is_protected; /* trail: as its cell counts it */
    Node *listed_on;   /* whose Node.replicas has it */
} Replica;

struct Job {
    JobSpec spec;
    Team *team;
    Member *member; /* NULL unless it matters to the team who its user is */
    int64_t gpu_milli;
    size_t replica_count;
    size_t *largest_first; /* indexes into spec.sets */
    Replica *replicas;
    int32_t *cards;        /* the storage of Replica.cards */
    size_t *placing_order; /* trail: indexes into `replicas` */

    Line *line;   /* while queued */
    Pool *pool;   /* trail; NULL for a job with no GPU */
    bool counted; /* trail: it takes space `soon`, and is charged to its team */

    /* From here on, plain values that a copy takes as they are. */
    Phase phase;
    Millis queued_at;
    Millis started_at;
    Millis saved_at;

    Tier tier;           /* trail */
    Means means;         /* trail: by which it got its place */
    size_t placed_count; /* trail: of placing_order */
    Tier told_tier;
    int64_t started_in_pass;
    int64_t
        unproven_in_pass; /* its guarantee is only its own word, until this pass has judged it */
    bool costly;
    int notices;
    Millis lost_ms;          /* to all of them */
    int64_t left_out_behind; /* in its line, by engine_copy_front() */

    /* While claiming. */
    bool firm;       /* its victims have had notice */
    Millis ready_at; /* when they can have it, or a hold should be complete; NEVER if unknown */
    int64_t reach;
    Round tried;
    bool nodes_are_busy; /* it can't start on them, and nothing has left them since */
    int setbacks;        /* how often its victims have outlived their deadline */

    Millis overdue_at; /* while stopping: when others stop counting on that */
    bool overdue;

    bool spared; /* GPUs were held for it, so rebalancing leaves it alone */

    Reason reason; /* while claiming or stopping */
    ReasonCode told_code;
};

/* A team's waiting jobs that ask for the same. Where the first fails, all do. */
struct Line {
    Round tried;
    Request *request; /* once it has been refused, and if others can ask for the same */
    size_t slot;      /* the request's, or NO_REQUEST_SLOT */
    Job *head;
    /* The head's, so that a lineup need not visit the jobs. */
    Millis queued_at;
    int64_t gpu_milli;
    int32_t priority;
    JobClass class;

    GTree *jobs;
    Refusal refusal;
    Round reviewed; /* when its head was last due to be told of a new reason */
    GList link;     /* in Engine.lines */
};

struct Engine {
    Rules rules;
    NodeFilter filter;
    void *filter_context;
    bool paused;
    Millis now;
    int64_t pass; /* counts from 1 */
    Trail trail;

    GPtrArray *pools;
    GPtrArray *nodes;
    size_t gpuless_node_count;
    GPtrArray *teams;
    Team *root;
    int team_depth;
    GArray *bookings;    /* of Booked, the latest to begin first */
    GHashTable *jobs;    /* by id; its order decides nothing */
    GPtrArray *claims;   /* these three by priority and submit time */
    GTree *loose_claims; /* those that are not firm */
    GTree *stopping;
    GHashTable *requests; /* see request.h */
    GSList *request_slots[REQUEST_SLOTS];
    size_t last_request_slot;
    GQueue lines;             /* all of them, the next to be reviewed first */
    GByteArray *due_teams;    /* by TeamId: 1 if it may have changed, or await a place */
    GPtrArray *waiting_teams; /* all that have jobs waiting, as last in the fair order */
    Mix *mix;
    int64_t opportunistic_count; /* claiming or running */

    Round round;
    int64_t failed_moves; /* of cells, for want of homes for others anywhere in the pool */
    int64_t last_version; /* given to a bank */
    Turn turn;
    Turn levels_found;      /* see rebalance.c */
    Round settled_round;    /* when the last pass ended */
    Millis retry_at;        /* when a job will have waited long enough to do more */
    Millis review_at;       /* when the calendar next changes what some team may do */
    bool rebalancing_waits; /* so a checkpoint may let a job in */

    GArray *untold;    /* JobIds whose reason for waiting may have changed */
    GArray *decisions; /* made since engine_schedule() last returned */
    GArray *returned;
};

/* Loops over a GPtrArray, and over a tree of jobs in rank order. Neither may change meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they declare their arguments */
#define EACH(Type, item, array) \
    for (Type **item##_cursor = (Type **)(array)->pdata, \
              **item##_end = item##_cursor ? item##_cursor + (array)->len : NULL, *item = NULL; \
         item##_cursor != item##_end && (item = *item##_cursor); item##_cursor++)
#define EACH_JOB(job, tree) \
    for (GTreeNode *job##_cursor = g_tree_node_first(tree); \
         job##_cursor && ((job) = g_tree_node_key(job##_cursor)); \
         job##_cursor = g_tree_node_next(job##_cursor))
/* NOLINTEND(bugprone-macro-parentheses) */

/* For comparators: `return ORDER(a, b)` sorts the smaller first. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline Pool *pool_at(const Engine *engine, size_t id)
{
    g_assert(id < engine->pools->len);
    return g_ptr_array_index(engine->pools, id);
}

static inline Node *node_at(const Engine *engine, size_t id)
{
    g_assert(id < engine->nodes->len);
    return g_ptr_array_index(engine->nodes, id);
}

static inline Team *team_at(const Engine *engine, size_t id)
{
    g_assert(id < engine->teams->len);
    return g_ptr_array_index(engine->teams, id);
}

static inline Account *account_of(const Team *team, const Pool *pool)
{
    g_assert(pool);
    return &team->accounts[pool->id];
}

/* NULL if new work may go to none of the pool's GPUs there. */
static inline Bank *pool_bank_on(const Node *node, const Pool *pool)
{
    for (size_t i = 0; i < node->card_count; i++)
        if (node->cards[i].bank && node->cards[i].bank->pool == pool)
            return node->cards[i].bank;
    return NULL;
}

static inline void bank_renew_version(Engine *engine, Bank *bank)
{
    TRAIL_SET(&engine->trail, bank->version, ++engine->last_version);
}

static inline PoolId pool_id(const Pool *pool)
{
    return pool ? pool->id : NO_ID;
}
