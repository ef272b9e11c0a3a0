/* Finding audit records, at a bounded cost for each call. */
#pragma once

#include "ledger/audit.h"

enum {
    AUDIT_RECORDS_PER_PAGE = 1000
};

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

/* The records from `low` to `high`: none, if that is less. */
typedef struct {
    int64_t low;
    int64_t high;
    int64_t next; /* the `after` of the stretch that follows, or 0 if none does */
} AuditStretch;

/* The durable records that one page searches, beyond `after`, which is 0 at first. It doesn't
 * depend on which of them match, and so tells nothing of them. */
AuditStretch audit_search_stretch(Ledger *ledger, const AuditFilter *filter, int64_t after);

/* Visits up to `most` matches, and takes what it has searched off the stretch. */
bool audit_search(Ledger *ledger, const AuditFilter *filter, AuditStretch *stretch, int64_t most,
                  AuditVisitor visit, void *context, GError **error);
