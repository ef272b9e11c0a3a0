/* The stretches of time that reports are about, by the clocks of the policy's time zone. */
#pragma once

#include "policy/budget.h"
#include "service/api.h"

typedef enum {
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_NONE,
} PeriodUnit;

/* UNIT_NONE unless it is "hour", "day", "week" or "month". */
PeriodUnit usage_period_unit(const char *name);

/* The one that `at` is in. */
Period usage_period_around(GTimeZone *zone, PeriodUnit unit, Millis at);
/* "2030-01" for a month, "2030-01-31T09:00+01:00" for an hour, and otherwise its first day. The
 * caller frees it. */
char *usage_period_name(GTimeZone *zone, PeriodUnit unit, Period period);

/* Any may be NULL. */
typedef struct {
    const char *period;
    const char *from;
    const char *until;
} PeriodWords;

/* Changes *period by `period`, or by `from` and `until`. */
bool usage_period_parse(PeriodWords words, GTimeZone *zone, Period *period, GError **error);
/* The same, with the words of the query. */
bool usage_period_read(const Call *call, Period *period, GError **error);
