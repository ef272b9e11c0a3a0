/* What happened in a period, gathered from the pages that ledger/past.h gives. It holds names, so
 * it suits any policy. */
#pragma once

#include "base/json.h"
#include "policy/budget.h"

/* A moment that hasn't come is NEVER. */
typedef struct {
    Millis from;
    Millis notice;
    Millis until;
} RecordedRun;

/* Texts that may be absent are NULL. */
typedef struct {
    JobId id;
    JobId part_of; /* its own id, unless it is a further replica of an elastic job */
    const char *team;
    const char *user;
    const char *namespace;
    bool is_interactive;
    bool is_unmanaged;
    bool has_checkpoints;
    bool was_idle;

    PodSet replicas;
    bool is_mixed;
    const char *models;
    int64_t gpu_memory_mib;
    JobClass class;
    int32_t priority;
    Millis time_limit;
    Millis grace;
    bool requeue;
    bool never_preempts;
    const char *topology;
    bool needs_topology;

    int64_t held_milli;
    Millis submitted_at;
    Millis queued_at;
    Millis ended_at;
    const char *ending;
    bool has_failed;
    Millis lost_ms;
    int64_t checkpoint_count; /* 0 if unknown */
    Millis last_checkpoint_at;
    GArray *runs; /* of RecordedRun: all of them, before and after the period too */
    json_t *gpus; /* of an unmanaged job: [{node, index}] */
} RecordedJob;

/* A value of ledger/history.h, from a moment in the period. */
typedef struct {
    Millis from;
    json_t *value;
} RecordedValue;

typedef struct {
    Period period;
    GArray *jobs; /* of RecordedJob, by id */
    /* Each value is an array of RecordedValue, in order. */
    GArray *policies;
    GArray *pauses;
    GTree *nodes; /* by name */
    GTree *taken; /* by the name of the node */
    json_t *arrangements;
    GStringChunk *names;
} Recorded;

Recorded *recorded_create(void);
void recorded_destroy(Recorded *recorded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorded, recorded_destroy)

bool recorded_add_page(Recorded *recorded, json_t *page, GError **error);

/* NULL before the first, or if `values` is NULL. */
json_t *recorded_value_at(const GArray *values, Millis at);

/* Appends the moment of each of `values`, which may be NULL, to an array of Millis. */
void recorded_add_moments(GArray *moments, const GArray *values);

/* From a value of `policies`. */
Policy *recorded_parse_policy(const json_t *value, GError **error);

/* Whether another scheduler has placed every job. Those are then the work to be replayed, and not
 * a load beside it. */
bool recorded_is_watched(const Recorded *recorded);

/* A member that is milliseconds or null. */
Millis recorded_moment(const json_t *object, const char *key);
