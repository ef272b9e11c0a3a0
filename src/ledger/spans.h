/* Who held which GPUs when: a span for each stretch of a job in one tier. Spans are written in the
 * transaction of the job's own change, so the two never disagree. */
#pragma once

#include "ledger/ledger.h"

/* Ends the job's span, begins one, or both, so that they say what the record says from `at` on. */
void spans_follow(Ledger *ledger, const Record *record, Millis at);
/* For a job that left its GPUs earlier than its record will say. */
void spans_end(Ledger *ledger, JobId job, Millis at);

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
    Millis until; /* NEVER while it lasts */
} Span;

typedef void (*SpanVisitor)(void *context, const Span *span);
/* Those that last beyond `since`, in no order. A failure shows in the next commit. */
void spans_each(Ledger *ledger, Millis since, SpanVisitor visit, void *context);
