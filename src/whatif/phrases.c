#include "whatif/phrases.h"

#include <math.h>
#include <string.h>

static Phrase G_GNUC_PRINTF(1, 2) phrase(const char *format, ...)
{
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static Phrase with_commas(double number)
{
    g_autoptr(GString) digits = g_string_new(phrase("%.0f", fabs(round(number))).text);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return phrase("%s%s", round(number) < 0 ? "-" : "", digits->str);
}

Phrase phrase_count(int64_t count)
{
    return with_commas((double)count);
}

Phrase phrase_things(int64_t count, const char *thing)
{
    return phrase("%s %s%s", phrase_count(count).text, thing, count == 1 ? "" : "s");
}

Phrase phrase_amount(double amount)
{
    double tenths = round(amount * 10);
    return fabs(tenths) < 100 && fmod(tenths, 10) != 0 ? phrase("%.1f", tenths / 10)
                                                       : with_commas(amount);
}

Phrase phrase_change(double amount)
{
    return phrase("%s%s", round(amount * 10) > 0 ? "+" : "", phrase_amount(amount).text);
}

Phrase phrase_money(const Study *study, double amount)
{
    return phrase("%s %s", phrase_amount(round(amount)).text, study->priced->prices.currency);
}

Phrase phrase_share(double part, double whole)
{
    if (whole <= 0)
        return phrase("-");
    double percent = 100 * part / whole;
    if (percent > 0 && percent < 0.95)
        return phrase("%.2f%%", MAX(percent, 0.01));
    /* Nearly all is not all. */
    if (percent >= 99.5 && percent < 100 - 1e-6)
        return phrase("%.1f%%", MIN(percent, 99.9));
    return phrase("%s%%", phrase_amount(percent).text);
}

Phrase phrase_moment(const Study *study, Millis at, const char *format)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(at / SECOND_MS);
    GTimeZone *zone = catalog_policy(study->outcomes->scenario.catalog)->timezone;
    g_autoptr(GDateTime) local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    g_autofree char *text = local ? g_date_time_format(local, format) : NULL;
    return phrase("%s", text ? text : "-");
}

Phrase phrase_dates(const Study *study)
{
    return phrase("%s to %s", phrase_moment(study, study->period.from, "%-d %b %Y %H:%M").text,
                  phrase_moment(study, study->period.until, "%-d %b %Y %H:%M %Z").text);
}

Phrase phrase_time(Millis length)
{
    if (length < 2 * MINUTE_MS)
        return phrase("%.0f s", (double)length / SECOND_MS);
    if (length < HOUR_MS)
        return phrase("%s min", phrase_amount((double)length / MINUTE_MS).text);
    if (length < 2 * DAY_MS)
        return phrase("%s h", phrase_amount((double)length / HOUR_MS).text);
    return phrase("%s days", phrase_amount((double)length / DAY_MS).text);
}
