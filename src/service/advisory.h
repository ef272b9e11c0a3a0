/* What a server hands out but can't hold its jobs to. */
#pragma once

#include "ledger/record.h"

/* Each is the cause, interned; or NULL for what is enforced. */
typedef struct {
    const char *gpus;
    const char *cpus;
    const char *memory;
} Advisory;

/* In words, which the caller frees; or NULL if all is enforced. With a `job`, only as far as it
 * concerns that job. */
char *advisory_describe(Advisory advisory, const Record *job);
