/* Finding audit records, at a bounded cost for each call. */
#pragma once

#include "ledger/audit.h"

/* What is NULL or 0 matches any record. */
typedef struct {
    char *kind; /* "job.started", or "job" for all of its kinds */
    char *team;
    char *user; /* the actor, or the job's owner */
    JobId job;
    Millis from;
    Millis until;
    bool newest_first;
} AuditFilter;

void audit_filter_clear(AuditFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AuditFilter, audit_filter_clear)

/* Visits up to `most` durable records beyond *cursor, which is 0 at first, and perhaps none. Moves
 * *cursor to where the search goes on, or to 0 if it is over. */
bool audit_search(Ledger *ledger, const AuditFilter *filter, int64_t *cursor, int64_t most,
                  AuditVisitor visit, void *context, GError **error);
