/* What the ledger keeps of batch work: each command's BatchState, and the request that made it. */
#pragma once

#include "ledger/db.h"
#include "ledger/ledger.h"

/* For ledger.c. Pods have no such state, and cost nothing here. */
void ledger_batch_save(Ledger *ledger, const Record *record);
void ledger_batch_add_dependencies(Ledger *ledger, const Record *record);
void ledger_batch_load(Db *db, Record *record);

/* The JobIds of a sweep, in order and without extras. The caller frees the array. */
GArray *ledger_list_sweep(Ledger *ledger, JobId sweep);

/* A request outlasts its job, so it must not hold the environment. */
void ledger_keep_request(Ledger *ledger, JobId job, const char *request);
/* NULL if none was kept. The caller frees it. */
char *ledger_find_request(Ledger *ledger, JobId job);
