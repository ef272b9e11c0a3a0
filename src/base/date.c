#include "base/date.h"

#include <string.h>

enum {
    FIRST_YEAR = 1970,
    LAST_YEAR = 2899,
};

static const char *const MONTHS[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* Where each part stands. */
static const struct {
    DateOrders order;
    int year, month, day;
} ORDERS[] = {{DATE_DAY_FIRST, 2, 1, 0}, {DATE_MONTH_FIRST, 2, 0, 1}, {DATE_YEAR_FIRST, 0, 1, 2}};

typedef struct {
    int value;
    int digits; /* 0: a month's name */
} Part;

typedef struct {
    Part parts[3];
    int hour, minute, second, milli;
    bool has_zone;
    Millis offset;
} Stamp;

/* Returns how many digits it read. */
static int scan_digits(const char **at, int most, int *value)
{
    int digits = 0;
    for (*value = 0; digits < most && g_ascii_isdigit(**at); digits++, ++*at)
        *value = *value * 10 + (**at - '0');
    return digits;
}

/* The place, from 1, of the name whose first three letters or more stand here; or 0. */
static int scan_name(const char **at, const char *const *names)
{
    size_t length = 0;
    while (g_ascii_isalpha((*at)[length]))
        length++;
    for (int i = 0; length >= 3 && names[i]; i++) {
        if (g_ascii_strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            return i + 1;
        }
    }
    return 0;
}

static bool skip(const char **at, const char *word)
{
    bool is_there = g_ascii_strncasecmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

/* Spreadsheets put a narrow no-break space before AM and PM. */
static void skip_spaces(const char **at)
{
    while (skip(at, " ") || skip(at, "\u00a0") || skip(at, "\u202f"))
        continue;
}

static bool scan_day(const char **at, Stamp *stamp)
{
    if (scan_name(at, WEEKDAYS))
        *at += strspn(*at, ", ");
    for (Part *part = stamp->parts; part < stamp->parts + 3; part++) {
        size_t gap = part == stamp->parts ? 0 : strspn(*at, "-/., ");
        if (part > stamp->parts && (gap < 1 || gap > 2))
            return false;
        *at += gap;
        part->digits = scan_digits(at, 4, &part->value);
        if (!part->digits)
            part->value = scan_name(at, MONTHS);
        if (!part->digits && !part->value)
            return false;
    }
    return true;
}

static bool scan_time(const char **at, Stamp *stamp)
{
    if (!scan_digits(at, 2, &stamp->hour) || !skip(at, ":") ||
        scan_digits(at, 2, &stamp->minute) != 2 ||
        (skip(at, ":") && scan_digits(at, 2, &stamp->second) != 2))
        return false;
    if (skip(at, ".") || skip(at, ","))
        for (int place = 100; g_ascii_isdigit(**at); place /= 10, ++*at)
            stamp->milli += (**at - '0') * place;
    skip_spaces(at);
    bool is_afternoon = skip(at, "pm");
    if (is_afternoon || skip(at, "am")) {
        if (stamp->hour < 1 || stamp->hour > 12)
            return false;
        stamp->hour = stamp->hour % 12 + 12 * is_afternoon;
    }
    return stamp->hour < 24 && stamp->minute < 60 && stamp->second < 60;
}

static bool scan_zone(const char **at, Stamp *stamp)
{
    skip_spaces(at);
    stamp->has_zone = skip(at, "z") || skip(at, "utc") || skip(at, "gmt");
    int sign = skip(at, "+") ? 1 : -skip(at, "-");
    if (!sign)
        return true;
    int hours = 0;
    int minutes = 0;
    if (!scan_digits(at, 2, &hours))
        return false;
    skip(at, ":");
    int digits = scan_digits(at, 2, &minutes);
    stamp->has_zone = true;
    stamp->offset = sign * (hours * HOUR_MS + minutes * MINUTE_MS);
    return digits != 1 && hours <= 14 && minutes < 60;
}

static bool scan(const char *at, Stamp *stamp)
{
    *stamp = (Stamp){0};
    if (!scan_day(&at, stamp))
        return false;
    size_t gap = strspn(at, "T, ");
    at += gap;
    return !*at || (gap && scan_time(&at, stamp) && scan_zone(&at, stamp) && !*at);
}

static bool has_month_name(const Stamp *stamp)
{
    return !stamp->parts[0].digits || !stamp->parts[1].digits;
}

static bool shows_order(const Stamp *stamp)
{
    return has_month_name(stamp) || stamp->parts[0].digits == 4;
}

/* False if there is no such day in this order. */
static bool find_day(const Stamp *stamp, size_t order, GDate *date)
{
    Part year = stamp->parts[ORDERS[order].year];
    Part month = stamp->parts[ORDERS[order].month];
    Part day = stamp->parts[ORDERS[order].day];
    /* "31-Jan-30" always starts with its day. */
    if (year.digits == 2 && !(ORDERS[order].order == DATE_YEAR_FIRST && has_month_name(stamp)))
        year.value += year.value < FIRST_YEAR % 100 ? 2000 : 1900;
    if (year.value < FIRST_YEAR || year.value > LAST_YEAR || month.digits > 2 || day.digits < 1 ||
        day.digits > 2 || !g_date_valid_dmy(day.value, month.value, year.value))
        return false;
    g_date_clear(date, 1);
    g_date_set_dmy(date, day.value, month.value, year.value);
    return true;
}

static Millis find_moment(const Stamp *stamp, const GDate *date, GTimeZone *zone)
{
    g_autoptr(GTimeZone) utc = stamp->has_zone ? g_time_zone_new_utc() : NULL;
    g_autoptr(GDateTime) time =
        g_date_time_new(utc ? utc : zone, g_date_get_year(date), g_date_get_month(date),
                        g_date_get_day(date), stamp->hour, stamp->minute, stamp->second);
    return MAX(g_date_time_to_unix(time) * SECOND_MS + stamp->milli - stamp->offset, 0);
}

DateOrders date_orders(const char *text)
{
    Stamp stamp;
    if (!scan(text, &stamp))
        return 0;
    DateOrders orders = 0;
    GDate date;
    for (size_t i = 0; i < G_N_ELEMENTS(ORDERS); i++)
        orders |= find_day(&stamp, i, &date) ? ORDERS[i].order : 0;
    return orders && shows_order(&stamp) ? DATE_ANY_ORDER : orders;
}

int date_read(const char *text, DateOrders orders, GTimeZone *zone, Millis *moment)
{
    Stamp stamp;
    if (!scan(text, &stamp))
        return 0;
    int count = 0;
    Millis first = 0;
    GDate date;
    for (size_t i = 0; i < G_N_ELEMENTS(ORDERS); i++) {
        if (!(shows_order(&stamp) || (orders & ORDERS[i].order)) || !find_day(&stamp, i, &date))
            continue;
        Millis meant = find_moment(&stamp, &date, zone);
        first = count ? first : meant;
        count += !count || meant != first;
    }
    if (count == 1)
        *moment = first;
    return count;
}
