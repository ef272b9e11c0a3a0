/* What is kept of a job. It holds names and never the engine's ids, so that it still means the
 * same after the policy or the hardware has changed. A record owns its strings. */
#pragma once

#include <glib.h>

#include "engine/types.h"
#include "ledger/idleness.h"

typedef enum {
    STATE_WAITING,
    STATE_RUNNING,
    STATE_STOPPING,
    STATE_SUCCEEDED,
    STATE_FAILED,
    STATE_CANCELLED,
} RecordState;

enum {
    NO_EXIT_STATUS = -1
};

typedef struct {
    int index;
    char *uuid;
    char *model;
} RecordGpu;

typedef struct {
    char *node;
    GArray *gpus; /* of RecordGpu */
} RecordReplica;

/* What pods say of themselves. It isn't stored, since they say it again after a restart. Of this a
 * command has only a hold, which follows from its BatchState. */
typedef struct {
    GArray *sets;         /* of PodSet; NULL for a process, and for pods that aren't all there */
    const char *resource; /* as in InventoryGpu; or several that will do, joined by '|' */
    bool is_ranked;       /* those are best first */
    bool never_preempts;
    bool is_heir; /* as in JobSpec */
    Togetherness together;
    const char *topology; /* the name of the level at which they are together, interned; or NULL */
    bool costly;
    bool tier_is_claimed; /* the ledger didn't know the job, so its pods were taken at their word */
    char *hold;           /* why the backend keeps it out of the queue, with no sets; or NULL */
    const char *hold_code; /* a stable name for that, which is not freed */
} Demand;

/* The replicas of a command, which are numbered from 0. Pods have a Demand instead. */
typedef struct {
    int32_t least;
    int32_t most;
    int32_t first; /* the number of this record's first: 0, unless it is an extra */
} ReplicaRange;

/* What a command has as batch work. */
typedef struct {
    GArray *after;     /* of JobId, ascending: the older jobs that it follows; or NULL */
    bool regardless;   /* of how those end */
    bool is_blocked;   /* they have yet to end */
    char *held_by;     /* who keeps it out of the queue; or NULL */
    JobId sweep;       /* the first of the jobs that were submitted with it; or NO_ID */
    JobId rerun_of;    /* or NO_ID */
    int notice_signal; /* 0 for SIGTERM */
    Millis saved_at;   /* its last checkpoint, or 0 */
} BatchState;

typedef struct {
    JobId id;

    /* What was asked for. */
    char *name;      /* or NULL */
    char *namespace; /* of its pods; NULL for a process */
    char *team;
    char *user;
    char *command;          /* as a person would type it; not for everyone's eyes */
    char *models;           /* "H100|A100", or NULL for any */
    int64_t gpu_milli;      /* of all its replicas */
    int64_t gpu_memory_mib; /* the least for each GPU, or 0 */
    int64_t cpu_milli;      /* for each replica of a command; 0 if it didn't say */
    int64_t memory_mib;     /* likewise */
    JobClass class;
    int32_t priority;
    Millis time_limit; /* or NEVER */
    Millis grace;      /* a longer notice than the policy's, or 0 */
    JobId core;        /* of which it is an extra, as in JobSpec; or NO_ID */
    bool exclusive;    /* each replica has a node to itself */
    bool attached;     /* it runs in its client's terminal, and ends with that client */
    bool interactive;  /* a shell or a reservation, which a person works in */
    bool reservation;  /* it has no command: its user's processes on its GPUs are its own */
    bool on_unowned;   /* it has not asked to borrow, and is let in as some GPUs are nobody's */
    bool retry;        /* it waits again after a preemption */
    bool unmanaged;    /* another scheduler has placed it: it is charged, and never touched */
    ReplicaRange range;
    Demand demand;
    BatchState batch;

    /* Where it stands. A moment that hasn't come is NEVER. */
    RecordState state;
    Millis submitted_at;
    Millis queued_at;
    Millis started_at; /* of the latest run, like the tier and the replicas */
    Millis deadline;
    Millis ended_at;
    Tier tier;
    GArray *replicas; /* of RecordReplica */
    bool fake_gpus;
    bool cancelled; /* it won't run again, though it may still be stopping */
    int restarts;
    int32_t notices; /* of preemption */
    Millis lost_ms;  /* to all of them */
    IdleState idleness;
    Millis warned_at; /* of its time limit, most recently; or 0 */
    int exit_status;
    char *reason;  /* a stable name for why it is in this state, or NULL */
    char *message; /* the same in words */
    char *handle;  /* how the backend finds it again; or NULL */
} Record;

/* A step in a job's history. It borrows its strings. */
typedef struct {
    Millis at;
    const char *kind;
    const char *reason; /* or NULL */
    JobId for_job;      /* who took its GPUs or its guarantee; or NO_ID */
    const char *message;
} Event;

Record *record_create(void);
void record_destroy(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_destroy)

bool record_has_gpus(const Record *record); /* running or stopping */
bool record_holds_gpu(const Record *record, const char *uuid);
bool record_has_ended(const Record *record);

/* For a command: how many processes the record stands for, and what each asks for. */
int32_t record_process_count(const Record *record);
int64_t record_milli_per_process(const Record *record);

/* What a job that has GPUs holds: in all, and of each GPU. */
int64_t record_held_milli(const Record *record);
int64_t record_share_milli(const Record *record);
/* Of the GPUs that it has; NULL if it has none, or they aren't known yet. */
const char *record_model(const Record *record);

/* The class that it is treated as, which idleness can lower. */
JobClass record_class(const Record *record);
/* Its run is over, and it waits for the next. */
void record_forget_idleness(Record *record);

/* The job that it is part of: its core, or itself. */
JobId record_whole_job(const Record *record);

/* A new record for one further replica of an elastic command. */
Record *record_create_extra(const Record *core, int32_t number);

void record_add_replica(Record *record, const char *node);
/* To the replica that was added last. */
void record_add_gpu(Record *record, int index, const char *uuid, const char *model);

const char *record_state_name(RecordState state);
bool record_parse_state(const char *name, RecordState *state);
