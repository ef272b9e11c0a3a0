/* Who held which GPUs when: a span for each stretch of a job in one tier. Spans are written in the
 * transaction of the job's own change, so the two never disagree, and the audit log has a
 * record of each beginning and end. */
#pragma once

#include "ledger/ledger.h"

/* Ends the job's span, begins one, or both, so that they say what the record says from `at` on. */
void spans_follow(Ledger *ledger, const Record *record, Millis at);
/* For a job that has left its GPUs, perhaps earlier than its record will say. */
void spans_end(Ledger *ledger, JobId job, Millis at, bool is_estimated);
/* A preemption costs the job this much of its work. */
void spans_note_loss(Ledger *ledger, JobId job, Millis lost_ms);

/* Grows whenever a span is begun or ended. */
int64_t spans_revision(const Ledger *ledger);

/* It borrows its strings. */
typedef struct {
    JobId job;
    const char *team;
    const char *user;
    const char *model; /* NULL for a job with no GPU */
    int64_t gpu_milli;
    Tier tier;
    Millis from;
    Millis until;          /* NEVER while it lasts */
    const char *namespace; /* or NULL */
    Millis lost_ms;
    bool is_estimated; /* nobody saw it end */
} Span;

typedef void (*SpanVisitor)(void *context, const Span *span);
/* Those that overlap this time, in no order, at a cost that doesn't grow with those before or after
 * it. A failure shows in the next commit. */
void spans_each_within(Ledger *ledger, Millis from, Millis until, SpanVisitor visit, void *context);
/* No span began before it. */
Millis spans_earliest(Ledger *ledger);
/* The moment by which `count` spans have ended since `from`; NEVER if fewer have. */
Millis spans_nth_end(Ledger *ledger, Millis from, int64_t count);
