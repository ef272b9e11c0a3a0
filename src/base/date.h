/* Dates as programs and spreadsheets write them: "2030-01-31T09:00:00Z", "31.01.2030 09:00",
 * "1/31/30 9:00 AM", "Jan 31, 2030". */
#pragma once

#include "base/error.h"
#include "base/units.h"

/* A set of the orders in which a date's three numbers may stand. */
typedef enum {
    DATE_DAY_FIRST = 1,
    DATE_MONTH_FIRST = 2,
    DATE_YEAR_FIRST = 4,
    DATE_ANY_ORDER = 7,
} DateOrders;

/* The orders that the text leaves possible for the dates beside it, or 0 if it is no date. One that
 * spells out its month, or starts with a whole year, leaves any. */
DateOrders date_orders(const char *text);

/* How many different moments the text can mean in these orders. If that is one, it sets `moment`.
 * A date that names no zone is in `zone`. */
int date_read(const char *text, DateOrders orders, GTimeZone *zone, Millis *moment);
