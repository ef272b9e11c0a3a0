#include "service/usage_period.h"

#include <string.h>

#include "base/guess.h"
#include "base/quantity.h"
#include "service/clock.h"
#include "service/moment.h"

static const char *const UNIT_NAMES[] = {"hour", "day", "week", "month"};

PeriodUnit usage_period_unit(const char *name)
{
    PeriodUnit unit = UNIT_HOUR;
    while (unit < UNIT_NONE && !g_str_equal(name, UNIT_NAMES[unit]))
        unit++;
    return unit;
}

/* NULL after the year 9999. */
static GDateTime *local_time(GTimeZone *zone, Millis at)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(at / SECOND_MS);
    return utc ? g_date_time_to_timezone(utc, zone) : NULL;
}

static Millis last_midnight(GTimeZone *zone, Millis at)
{
    g_autoptr(GDateTime) time = local_time(zone, at);
    if (!time)
        return NEVER;
    g_autoptr(GDateTime) midnight =
        g_date_time_new(zone, g_date_time_get_year(time), g_date_time_get_month(time),
                        g_date_time_get_day_of_month(time), 0, 0, 0);
    return g_date_time_to_unix(midnight) * SECOND_MS;
}

/* Some zones are half an hour off. */
static Period hour_around(GTimeZone *zone, Millis at)
{
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, at / SECOND_MS);
    Millis local = at + (Millis)g_time_zone_get_offset(zone, interval) * SECOND_MS;
    Millis from = at - (local % HOUR_MS + HOUR_MS) % HOUR_MS;
    return (Period){from, from + HOUR_MS};
}

Period usage_period_around(GTimeZone *zone, PeriodUnit unit, Millis at)
{
    if (unit == UNIT_HOUR)
        return hour_around(zone, at);
    if (unit != UNIT_DAY)
        return budget_period(zone, unit == UNIT_MONTH, at);
    /* A day has about 24 hours, so 36 from its start is in the next. Where midnight comes twice,
     * `at` may be on either side of the one that counts. */
    Period day = {.until = last_midnight(zone, at - DAY_MS)};
    do
        day = (Period){day.until, last_midnight(zone, day.until + 36 * HOUR_MS)};
    while (day.until <= at);
    return day;
}

char *usage_period_name(GTimeZone *zone, PeriodUnit unit, Period period)
{
    g_autoptr(GDateTime) start = local_time(zone, period.from);
    if (unit == UNIT_HOUR)
        return g_date_time_format(start, "%FT%R%:z");
    return g_date_time_format(start, unit == UNIT_MONTH ? "%Y-%m" : "%F");
}

static const char *const NAMED_PERIODS[] = {"day",       "week",       "month", "last-day",
                                            "last-week", "last-month", "all",   NULL};

static bool parse_period(const char *text, GTimeZone *zone, Period *period, GError **error)
{
    bool is_last = g_str_has_prefix(text, "last-");
    PeriodUnit unit = usage_period_unit(text + (is_last ? strlen("last-") : 0));
    Millis at = clock_now();
    if (g_str_equal(text, "all")) {
        *period = (Period){0, NEVER};
        return true;
    }
    if (unit == UNIT_NONE) {
        unit = strlen(text) == strlen("2030-01") ? UNIT_MONTH : UNIT_DAY;
        g_autofree char *noon = g_strconcat(text, unit == UNIT_MONTH ? "-01" : "", " 12:00", NULL);
        if (!g_regex_match_simple("^2[0-9]{3}(-[0-9]{2}){1,2}\\z", text, G_REGEX_RAW, 0) ||
            !moment_parse(noon, zone, at, &at, NULL))
            return error_set(error, ERROR_INPUT,
                             "period: '%.40s' is not one such as 2030-01, 2030-01-31, day, week, "
                             "month, last-month or all%s",
                             text, guess_at(text, NAMED_PERIODS).text);
    }
    *period = usage_period_around(zone, unit, at);
    if (is_last)
        *period = usage_period_around(zone, unit, period->from - 1);
    return true;
}

/* As moment_parse(), but looking back: "-2h" is ago, and a time of day is the last one. */
static bool parse_past(const char *text, GTimeZone *zone, Millis *moment, GError **error)
{
    Millis ago = 0;
    if (*text == '-' && quantity_parse_duration(text + 1, &ago, NULL)) {
        *moment = MAX(clock_now() - ago, 0);
        return true;
    }
    bool is_time_of_day = strchr(text, ':') && !strchr(text, '-');
    if (!moment_parse(text, zone, clock_now() - (is_time_of_day ? DAY_MS : 0), moment, NULL))
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a time such as -2h, 09:00, 2030-01-31 or "
                         "'2030-01-31 09:00'",
                         text);
    *moment = MAX(*moment, 0);
    return true;
}

bool usage_period_parse(PeriodWords words, GTimeZone *zone, Period *period, GError **error)
{
    const char *whole = words.period;
    const char *from = words.from;
    const char *until = words.until;
    if (whole && (from || until))
        return error_set(error, ERROR_INPUT, "give a period, or from and until, but not both");
    if (whole)
        return parse_period(whole, zone, period, error);
    if (from || until)
        *period = (Period){0, NEVER};
    if ((from && !parse_past(from, zone, &period->from, error)) ||
        (until && !parse_past(until, zone, &period->until, error)))
        return false;
    return period->from < period->until ||
           error_set(error, ERROR_INPUT, "until must be later than from");
}

bool usage_period_read(const Call *call, Period *period, GError **error)
{
    g_autofree char *whole = http_parameter(call->request, "period");
    g_autofree char *from = http_parameter(call->request, "from");
    g_autofree char *until = http_parameter(call->request, "until");
    return usage_period_parse((PeriodWords){whole, from, until},
                              service_policy(call->service)->timezone, period, error);
}
