/* Keeps the audit log and the history up to date with the policy, the hardware and who owns what,
 * and removes the records that have expired. */
#pragma once

#include "service/scheduler.h"

typedef struct AuditKeeper AuditKeeper;

/* Records the start of the service, and its policy if that is new. */
AuditKeeper *audit_keeper_create(Ledger *ledger, const Scheduler *scheduler, Millis now);
void audit_keeper_destroy(AuditKeeper *keeper);

void audit_keeper_note_stop(AuditKeeper *keeper, Millis now);
/* The scheduler has been given one. */
void audit_keeper_note_policy(AuditKeeper *keeper, Millis now);
/* Ownership may have changed, and so may this node unless it is NULL. */
void audit_keeper_expect_change(AuditKeeper *keeper, const char *node);

/* After each pass of the engine. Returns when a turn is due even if nothing happens, or NEVER. */
Millis audit_keeper_review(AuditKeeper *keeper, Millis now);

/* Returns whether it was due. `fault` is set if the log is damaged. */
bool audit_keeper_prune(AuditKeeper *keeper, Millis now, GError **fault);
