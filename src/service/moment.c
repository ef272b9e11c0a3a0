#include "service/moment.h"

#include <string.h>

#include "base/quantity.h"

#define LATEST_SECONDS ((int64_t)253402214400) /* the last day of the year 9999 */

/* ISO 8601, or that without its seconds or its whole time. */
static GDateTime *parse_date(const char *text, GTimeZone *zone)
{
    const size_t to_minutes = strlen("2030-01-31 09:00");
    g_autoptr(GString) whole = g_string_new(text);
    if (whole->len == strlen("2030-01-31"))
        g_string_append(whole, " 00:00");
    if (whole->len >= to_minutes && whole->str[to_minutes] != ':')
        g_string_insert(whole, (gssize)to_minutes, ":00");
    return g_date_time_new_from_iso8601(whole->str, zone);
}

static GDateTime *parse_time_of_day(const char *text, GTimeZone *zone, Millis now)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(now / SECOND_MS);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    g_autofree char *day = g_date_time_format(local, "%F ");
    g_autofree char *whole = g_strconcat(day, strcspn(text, ":") == 1 ? "0" : "", text, NULL);
    g_autoptr(GDateTime) today = strchr(text, ':') ? parse_date(whole, zone) : NULL;
    return today ? g_date_time_add_days(today, g_date_time_compare(today, local) < 0) : NULL;
}

bool moment_parse(const char *text, GTimeZone *zone, Millis now, Millis *moment, GError **error)
{
    Millis ahead = 0;
    if (g_str_equal(text, "now") ||
        (*text == '+' && quantity_parse_duration(text + 1, &ahead, NULL))) {
        *moment = now + ahead;
        return true;
    }
    if (quantity_parse_milli(text, LATEST_SECONDS, moment, NULL))
        return true;
    g_autoptr(GDateTime) time = parse_date(text, zone);
    if (!time)
        time = parse_time_of_day(text, zone, now);
    if (!time)
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a time such as now, +2h, 09:00 or '2030-01-31 09:00'",
                         text);
    *moment = g_date_time_to_unix(time) * SECOND_MS;
    return true;
}
