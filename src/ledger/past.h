/* All that a replay needs to know of a period, a page at a time, as `History` in api/openapi.yaml.
 * It has no commands, names of jobs or environments. What happens after the period changes no
 * moment within it, so its pages agree with each other although a service goes on writing. */
#pragma once

#include "base/json.h"
#include "ledger/ledger.h"

typedef struct {
    Millis from;
    Millis until;
    /* Both are 0 for the first page. */
    JobId after_job;
    int64_t after_change;
} PastPage;

/* When a service on this ledger first knew its nodes; NEVER if none has run. */
Millis past_earliest(Ledger *ledger);

/* Its cost is bounded, whatever the size of the ledger, so it may be empty and not be the last. */
json_t *past_read_page(Ledger *ledger, PastPage page, GError **error);
