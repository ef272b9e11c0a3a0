/* What the files of the ledger share. */
#pragma once

#include "ledger/audit_state.h"
#include "ledger/db.h"
#include "ledger/ledger.h"

struct Ledger {
    Db *db;
    JobId last_id;
    bool paused;
    bool writing;
    int64_t span_revision;
    Millis totals_end;
    AuditState audit;
};

/* Runs a statement within the transaction, which it begins if need be. */
void ledger_change(Ledger *ledger, const char *sql, const DbValue *values);
