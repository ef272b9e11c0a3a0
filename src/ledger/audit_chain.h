/* Checking the audit log's chain, and shortening it so that it can still be checked. Both go a
 * stretch at a time. */
#pragma once

#include "ledger/audit.h"

/* "SEQ:HASH" */
bool audit_link_parse(const char *text, AuditLink *link, GError **error);

/* Checks some of the records after `after`, which is zero at first, and compares `saved` (unless it
 * is zero) if it is among them. The answer is that of GET /api/v1/audit/verify. */
json_t *audit_chain_verify(Ledger *ledger, AuditLink after, AuditLink saved, GError **error);

/* Removes some of the oldest records if they are from before `before`, and appends one that says
 * where the chain now begins. Returns whether more may be due. A record that doesn't verify is
 * evidence: it stays with all that follow, and is the error. */
bool audit_chain_prune(Ledger *ledger, Millis before, Millis now, GError **error);
