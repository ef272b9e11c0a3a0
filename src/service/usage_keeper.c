#include "service/usage_keeper.h"

#include "ledger/usage_totals.h"
#include "service/usage_period.h"

enum {
    /* Starts and ends are reported a little late, which would undo the work. */
    SETTLING_MS = 10 * MINUTE_MS
};

bool usage_keeper_add_up(Ledger *ledger, GTimeZone *zone, Millis now)
{
    Millis goal = usage_period_around(zone, UNIT_HOUR, now - SETTLING_MS).from;
    if (usage_totals_end(ledger) >= goal)
        return false;
    Millis earliest = usage_earliest(ledger);
    Millis from = CLAMP(earliest, usage_totals_end(ledger), goal);
    Period day = usage_period_around(zone, UNIT_DAY, from);
    usage_totals_extend(ledger, (Period){from, MIN(day.until, goal)}, day.from);
    return true;
}
