/* Numbers by name that outlast a restart, such as how far a reader of the audit log has come. */
#pragma once

#include "ledger/db.h"
#include "ledger/ledger.h"

/* `absent` if there is none. */
int64_t bookmark_get(Ledger *ledger, const char *kind, const char *name, int64_t absent);
void bookmark_set(Ledger *ledger, const char *kind, const char *name, int64_t value);
void bookmark_drop(Ledger *ledger, const char *kind, const char *name);

/* For a file that is not open as a Ledger. */
void bookmark_set_in(Db *db, const char *kind, const char *name, int64_t value);
