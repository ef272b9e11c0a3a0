/* The audit log: numbered records, each sealed with a hash that covers the one before. A record is
 * written in the transaction of the change that it tells of. docs/audit.md describes the format. */
#pragma once

#include "base/json.h"
#include "ledger/ledger.h"

typedef struct {
    char text[65]; /* SHA-256, in hexadecimal */
} AuditHash;

/* A place in the chain. Before the first record, it is 0 with an empty hash. */
typedef struct {
    int64_t seq;
    AuditHash hash;
} AuditLink;

/* It borrows its strings. None of them may hold a command line, an environment or a token. */
typedef struct {
    Millis at;
    const char *kind;    /* "job.started", "policy.changed" */
    const char *actor;   /* the user who asked for it; NULL for the service itself */
    const char *team;    /* whose business it is; NULL for the cluster's, which is for admins */
    const char *user;    /* the job's owner; or NULL */
    JobId job;           /* or 0 */
    const char *reason;  /* a stable name; or NULL */
    const char *message; /* the same in words */

    /* The log fills these in. */
    int64_t seq;         /* from 1, with no gaps */
    int64_t policy;      /* the version in force */
    const char *details; /* the text of a JSON object */
    const char *hash;
} AuditRecord;

/* Takes over `details`, an object or NULL. Returns the record's number. */
int64_t audit_append(Ledger *ledger, AuditRecord record, json_t *details);

/* Whom the records from now on are put down to, unless they name an actor; NULL for the service. It
 * is not copied, so set it back before returning to the loop. */
void audit_set_actor(Ledger *ledger, const char *actor);

/* For the records from now on. Versions count from 1. */
int64_t audit_next_policy_version(Ledger *ledger);

/* The number of the last durable record, and of the oldest one that is kept; 0 if there is none. */
int64_t audit_last(const Ledger *ledger);
int64_t audit_first(Ledger *ledger);

typedef void (*AuditVisitor)(void *context, const AuditRecord *record);
/* Up to `most` durable records with numbers above `after`, in order. The visitor must not read the
 * log. */
bool audit_read(Ledger *ledger, int64_t after, int64_t most, AuditVisitor visit, void *context,
                GError **error);

/* Called after each commit that has made records durable. It may read the ledger, and must not
 * write to it. */
typedef void (*AuditListener)(void *context);
void audit_listen(Ledger *ledger, AuditListener listener, void *context);
void audit_stop_listening(Ledger *ledger, AuditListener listener, void *context);

/* As the API shows it. */
json_t *audit_record_json(const AuditRecord *record);
