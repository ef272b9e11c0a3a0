/* What the files of the ledger share. */
#pragma once

#include "ledger/db.h"
#include "ledger/ledger.h"

struct Ledger {
    Db *db;
    JobId last_id;
    bool paused;
    bool writing;
    int64_t span_revision;
};

/* Runs a statement within the transaction, which it begins if need be. */
void ledger_change(Ledger *ledger, const char *sql, const DbValue *values);
