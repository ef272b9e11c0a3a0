/* The teams' budgets, counted from the ledger's usage. Between counts they run on at the engine's
 * present use, so that a team is restrained on time. */
#pragma once

#include "ledger/ledger.h"
#include "policy/budget.h"

typedef struct Spending Spending;

/* It serves this catalog and this engine, and must not outlive them. */
Spending *spending_create(Ledger *ledger, const Catalog *catalog, Engine *engine, Millis now);
void spending_destroy(Spending *spending);

/* After users' own teams have been added to the catalog and the engine. */
void spending_add_teams(Spending *spending);

/* As budgets_update(). */
Millis spending_update(Spending *spending, Millis now);

/* Tells the audit log, once in a period, that a budget is nearly spent, and that it is spent.
 * Returns when there may be more to tell, or NEVER. */
Millis spending_announce(Spending *spending, Millis now);

const Budgets *spending_budgets(const Spending *spending);
