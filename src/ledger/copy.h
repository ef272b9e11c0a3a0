/* Copies of a whole ledger. */
#pragma once

#include "base/error.h"
#include "engine/types.h"

typedef struct {
    int64_t ended; /* jobs */
    int64_t live;
} LedgerContents;

/* Fills the empty file `to` with the ledger `from` as it is at one moment, whatever a service is
 * writing. It fails if either is damaged. In the copy, new jobs get ids above `last_used`. */
bool ledger_copy(const char *from, const char *to, JobId last_used, LedgerContents *contents,
                 GError **error);
