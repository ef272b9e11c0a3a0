/* Copies of a whole ledger. */
#pragma once

#include "ledger/ledger.h"

typedef struct {
    int64_t ended; /* jobs */
    int64_t live;
} LedgerContents;

typedef struct {
    Millis at;
    JobId last_used; /* new jobs get ids above it */
} Restoration;

/* Fills the empty file `to` with the ledger `from` as it is at one moment, whatever a service is
 * writing. It fails if either is damaged. `restoration` is NULL unless the copy is to replace a
 * later ledger. */
bool ledger_copy(const char *from, const char *to, const Restoration *restoration,
                 LedgerContents *contents, GError **error);

/* A restore keeps the backup's format, so that an older gpuaas can be gone back to. It leaves these
 * to the service's next start. */
#define RESTORE_DUTY_AUDIT "audit"
#define RESTORE_DUTY_QUEUE "queue"

/* When the ledger was restored; or 0, if the duty has been taken in an earlier transaction. */
Millis ledger_take_restore_duty(Ledger *ledger, const char *duty);
