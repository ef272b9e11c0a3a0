/* Usage that has been added up in advance, so that a report reads rows for each day and not for
 * each job. Totals are for stretches that don't overlap, each with one set of prices. They say
 * nothing that the spans and the history don't: whatever changes the past drops them from there on.
 */
#pragma once

#include "ledger/usage.h"
#include "policy/budget.h"

/* Nothing is added up beyond it. */
Millis usage_totals_end(const Ledger *ledger);

/* Adds up a bounded amount of `wanted`, which begins at that end or where there is first anything
 * to count. It joins the last stretch if that began at `joins_from` or later. */
void usage_totals_extend(Ledger *ledger, Period wanted, Millis joins_from);

/* ---- For the ledger's own files ---- */

void usage_totals_load(Ledger *ledger);
void usage_totals_drop_from(Ledger *ledger, Millis changed_at);

/* The first that ends after `at`; if there is none, both its ends are NEVER. */
Period usage_totals_find(Ledger *ledger, Millis at);
/* The shares have no prices. */
void usage_totals_each(Ledger *ledger, Period stretch, UsageVisitor visit, void *context);
