#include "base/quantity.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_DURATION_DAYS 365000
#define LONGEST_DURATION (LONGEST_DURATION_DAYS * DAY_MS)
#define BILLION ((int64_t)1000000000)

static const struct {
    char letter;
    Millis length;
} UNITS[] = {{'d', DAY_MS}, {'h', HOUR_MS}, {'m', MINUTE_MS}, {'s', SECOND_MS}};

typedef struct {
    int64_t whole; /* stops growing at UNLIMITED, which is above every bound */
    int64_t billionths;
} Decimal;

/* Reads digits with an optional decimal point, and moves *cursor past them. */
static bool scan_decimal(const char **cursor, Decimal *number)
{
    const char *at = *cursor;
    bool has_digits = false;
    *number = (Decimal){0};
    for (; g_ascii_isdigit(*at); at++, has_digits = true)
        number->whole = MIN(number->whole * 10 + (*at - '0'), UNLIMITED);
    if (*at == '.') {
        at++;
        for (int64_t place = BILLION / 10; g_ascii_isdigit(*at); at++, place /= 10) {
            number->billionths += (*at - '0') * place;
            has_digits = true;
        }
    }
    *cursor = at;
    return has_digits;
}

bool quantity_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value,
                            GError **error)
{
    bool negative = *text == '-';
    const char *at = text + (negative || *text == '+');
    Decimal number;
    if (!scan_decimal(&at, &number) || *at || number.billionths)
        return error_set(error, ERROR_INPUT, "'%.40s' is not a whole number", text);
    int64_t parsed = negative ? -number.whole : number.whole;
    if (parsed < least || parsed > most || number.whole == UNLIMITED)
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is out of range; give a number from %" PRId64 " to %" PRId64,
                         text, least, most);
    *value = parsed;
    return true;
}

bool quantity_parse_milli(const char *text, int64_t most, int64_t *milli, GError **error)
{
    const int64_t billionths_per_milli = BILLION / MILLI;
    bool negative = *text == '-';
    const char *at = text + negative;
    Decimal number;
    if (!scan_decimal(&at, &number) || *at)
        return error_set(error, ERROR_INPUT, "'%.40s' is not a number such as 2 or 0.5", text);
    if (number.billionths % billionths_per_milli)
        return error_set(error, ERROR_INPUT, "'%.40s' has more than three decimals", text);
    int64_t parsed = number.whole * MILLI + number.billionths / billionths_per_milli;
    if (negative || parsed > most * MILLI)
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is out of range; give a number from 0 to %" PRId64, text, most);
    *milli = parsed;
    return true;
}

static Millis unit_length(char letter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (UNITS[i].letter == g_ascii_tolower(letter))
            return UNITS[i].length;
    return 0;
}

/* Stops growing just above the longest duration. */
static Millis times(Decimal number, Millis unit)
{
    return MIN(number.whole, LONGEST_DURATION / unit + 1) * unit +
           (number.billionths * unit + BILLION / 2) / BILLION;
}

static bool scan_units(const char *at, Millis *total)
{
    Millis previous_unit = NEVER;
    do {
        Decimal number;
        bool has_number = scan_decimal(&at, &number);
        /* Only a number that stands alone means seconds: "1h30" could mean 30 minutes. */
        Millis unit = *at ? unit_length(*at++) : previous_unit == NEVER ? SECOND_MS : 0;
        if (!has_number || !unit || unit >= previous_unit)
            return false;
        *total += times(number, unit);
        previous_unit = unit;
        at += strspn(at, " ");
    } while (*at);
    return true;
}

/* "1:30:00", perhaps after days as Slurm, Python or pandas writes them. */
static bool scan_clock(const char *at, Millis *total)
{
    static const char *const AFTER_DAYS[] = {"-", " days, ", " day, ", " days ", " day "};
    Decimal number;
    if (!scan_decimal(&at, &number))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(AFTER_DAYS); i++) {
        if (!g_str_has_prefix(at, AFTER_DAYS[i]))
            continue;
        *total = times(number, DAY_MS);
        at += strlen(AFTER_DAYS[i]);
        if (number.billionths || !scan_decimal(&at, &number) || number.whole >= 24)
            return false;
        break;
    }
    *total += times(number, HOUR_MS);
    for (Millis unit = MINUTE_MS; unit >= SECOND_MS; unit /= 60) {
        if (number.billionths || *at++ != ':' || strspn(at, "0123456789") != 2 ||
            !scan_decimal(&at, &number) || number.whole >= 60)
            return false;
        *total += times(number, unit);
    }
    return !*at;
}

bool quantity_parse_duration(const char *text, Millis *duration, GError **error)
{
    const char *colon = strchr(text, ':');
    Millis total = 0;
    if (colon && !strchr(colon + 1, ':') && !text[strspn(text, "0123456789:")])
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a duration that says which part is minutes; write it as "
                         "in 1:30:00 or 1h30m",
                         text);
    if (!(colon ? scan_clock : scan_units)(text, &total))
        return error_set(error, ERROR_INPUT,
                         "'%.40s' is not a duration such as 90, 90s, 10m, 1h30m or 2d", text);
    if (total > LONGEST_DURATION)
        return error_set(error, ERROR_INPUT, "'%.40s' is too long; the most is %dd", text,
                         LONGEST_DURATION_DAYS);
    *duration = total;
    return true;
}

bool quantity_parse_memory(const char *text, int64_t *mib, GError **error)
{
    static const char *const MEGA[] = {"", "m", "mb", "mi", "mib", NULL};
    static const char *const GIGA[] = {"g", "gb", "gi", "gib", NULL};
    const char *at = text;
    Decimal number;
    bool has_number = scan_decimal(&at, &number);
    g_autofree char *unit = g_ascii_strdown(at + strspn(at, " "), -1);
    int64_t scale = g_strv_contains(GIGA, unit) ? 1024 : g_strv_contains(MEGA, unit);
    if (!has_number || !scale || number.whole > BILLION)
        return error_set(error, ERROR_INPUT, "'%.40s' is no amount of memory; write it as in 40G",
                         text);
    *mib = number.whole * scale + number.billionths * scale / BILLION;
    return true;
}

/* Units are refused: "2h" would look like two hours from now, and mean a moment in 1970. */
bool quantity_parse_moment(const char *text, Millis *moment, GError **error)
{
    int64_t seconds = 0;
    if (!quantity_parse_integer(text, 0, UNLIMITED / SECOND_MS, &seconds, NULL)) {
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
        if (!time)
            return error_set(error, ERROR_INPUT,
                             "'%.40s' is not a time such as 2030-01-31T09:00:00Z, with seconds and "
                             "a zone (or a number of seconds, for the simulator)",
                             text);
        seconds = g_date_time_to_unix(time);
    }
    *moment = seconds * SECOND_MS;
    return true;
}

QuantityText quantity_milli(int64_t milli)
{
    QuantityText out;
    int length = g_snprintf(out.text, sizeof out.text, "%s%" PRId64 ".%03" PRId64,
                            milli < 0 ? "-" : "", ABS(milli / MILLI), ABS(milli % MILLI));
    while (out.text[length - 1] == '0')
        length--;
    out.text[out.text[length - 1] == '.' ? length - 1 : length] = '\0';
    return out;
}

QuantityText quantity_duration(Millis duration)
{
    if (duration >= NEVER)
        return (QuantityText){"never"};
    QuantityText out = {""};
    if (duration < SECOND_MS) {
        g_snprintf(out.text, sizeof out.text, "%ss", quantity_milli(MAX(duration, 0)).text);
        return out;
    }
    size_t first = 0;
    while (first + 1 < G_N_ELEMENTS(UNITS) && duration < UNITS[first].length)
        first++;
    size_t length = 0;
    for (size_t i = first; i < MIN(first + 2, G_N_ELEMENTS(UNITS)); i++) {
        if (duration >= UNITS[i].length)
            length += g_snprintf(out.text + length, sizeof out.text - length, "%" PRId64 "%c",
                                 duration / UNITS[i].length, UNITS[i].letter);
        duration %= UNITS[i].length;
    }
    return out;
}

QuantityText quantity_moment(Millis moment, GTimeZone *zone)
{
    QuantityText out = {"never"};
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(moment / SECOND_MS);
    g_autoptr(GDateTime) local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    if (!local)
        return out;
    g_autofree char *text = g_date_time_format(
        local, g_date_time_get_utc_offset(local) ? "%Y-%m-%dT%H:%M:%S%:z" : "%Y-%m-%dT%H:%M:%SZ");
    g_strlcpy(out.text, text, sizeof out.text);
    return out;
}
