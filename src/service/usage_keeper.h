/* Adds up the usage of past hours into totals for each day, so that reports and budgets are quick.
 */
#pragma once

#include "ledger/ledger.h"

/* Does a bounded part of that. Returns whether there was anything to do. */
bool usage_keeper_add_up(Ledger *ledger, GTimeZone *zone, Millis now);
