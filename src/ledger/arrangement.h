/* A booking or a drain that was made by command. Like a job's record it holds names, so that it
 * outlasts the policy that it is appended to. */
#pragma once

#include "ledger/ledger.h"

typedef enum {
    ARRANGEMENT_BOOKING,
    ARRANGEMENT_DRAIN,
} ArrangementKind;

typedef struct {
    int64_t id;
    ArrangementKind kind;
    char *user; /* who made it */
    Millis from;
    Millis until; /* or NEVER */
    /* Of a booking. */
    char *team;
    char *model; /* or NULL */
    int64_t gpus;
    /* Of a drain. */
    char *node;  /* a name, or a pattern as in a shell */
    int32_t gpu; /* or NO_ID for all of them */
} Arrangement;

Arrangement *arrangement_create(ArrangementKind kind);
void arrangement_destroy(Arrangement *arrangement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrangement, arrangement_destroy)

/* "booking" or "drain" */
const char *arrangement_kind_name(ArrangementKind kind);

/* Gives it an id that none has had. */
void arrangement_save(Ledger *ledger, Arrangement *arrangement);
/* It is kept, for replaying the past. */
void arrangement_withdraw(Ledger *ledger, int64_t id, Millis now);

/* Those that last beyond `now`, oldest first; the array frees them. A failure shows in the next
 * commit. */
GPtrArray *arrangement_list(Ledger *ledger, Millis now);
/* Those that were in force at some time in between, each until it ended or was withdrawn. */
GPtrArray *arrangement_list_within(Ledger *ledger, Millis from, Millis until);
