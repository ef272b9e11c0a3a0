/* What the files of the audit log share. */
#pragma once

#include "ledger/audit.h"
#include "ledger/db.h"

/* audit_append() and audit_take_row() follow this order. */
#define AUDIT_COLUMNS \
    "seq, at, kind, actor, team, user, job, reason, policy, message, details, hash"

typedef struct {
    AuditLink head;
    int64_t durable;
    int64_t policy;
    const char *actor;
    GArray *listeners;
} AuditState;

void audit_state_load(AuditState *state, Db *db);
void audit_state_clear(AuditState *state);
void audit_state_committed(AuditState *state);

AuditRecord audit_take_row(DbRows *row);
/* Of all that the record says, and of the hash before it, which is empty for the first. */
AuditHash audit_hash(const char *previous, const AuditRecord *record);
