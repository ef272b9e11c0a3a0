#include "cli/estimate_text.h"

#include "base/quantity.h"
#include "cli/client.h"

static Millis moment(const json_t *estimate, const char *key)
{
    return (Millis)(client_number(estimate, key) * SECOND_MS);
}

static void append_clock(GString *text, Millis at)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) then = g_date_time_new_from_unix_local(at / SECOND_MS);
    if (!then) {
        g_string_append(text, "after the year 9999");
        return;
    }
    bool is_today = g_date_time_get_year(then) == g_date_time_get_year(now) &&
                    g_date_time_get_day_of_year(then) == g_date_time_get_day_of_year(now);
    g_autofree char *clock = g_date_time_format(then, is_today ? "%H:%M" : "%F %H:%M");
    g_string_append(text, clock);
}

static Millis round_up(Millis value, Millis unit)
{
    return (value + unit - 1) / unit * unit;
}

char *estimate_text(const json_t *estimate)
{
    Millis expected_at = moment(estimate, "expected_at");
    Millis latest_at = moment(estimate, "latest_at");
    GString *text = g_string_new(NULL);
    if (expected_at) {
        Millis left = MAX(expected_at - g_get_real_time() / 1000, 1);
        append_clock(g_string_append(text, "about "), expected_at);
        g_string_append_printf(
            text, " (in %s)",
            quantity_duration(round_up(left, left < MINUTE_MS ? SECOND_MS : MINUTE_MS)).text);
    } else {
        g_string_append_printf(text, "unknown: %s", client_text(estimate, "message"));
    }
    if (latest_at)
        append_clock(g_string_append(text, ", at the latest "), round_up(latest_at, MINUTE_MS));
    return g_string_free(text, FALSE);
}
