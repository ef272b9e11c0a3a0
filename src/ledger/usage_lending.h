/* How much of what the owners of one GPU model left unused was lent, and how much stood idle, by
 * the rule of policy/stakes.h. */
#pragma once

#include "base/json.h"
#include "ledger/usage.h"

typedef struct Lending Lending;

/* `ownership` is one model's in HISTORY_OWNERSHIP, which must outlive it. */
Lending *lending_create(json_t *ownership);
void lending_destroy(Lending *lending);

void lending_add_use(Lending *lending, const char *team, int64_t gpu_milli, Millis from,
                     Millis until);

/* Visits each owner, once all use within this time has been added. `base` has the model. */
void lending_count(Lending *lending, Millis from, Millis until, UsageShare base, UsageVisitor visit,
                   void *context);
