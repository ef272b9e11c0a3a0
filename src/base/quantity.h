/* Numbers and durations as people write and read them. A parser's error quotes the text and says
 * what was expected; the caller adds where it stood. */
#pragma once

#include "base/error.h"
#include "base/units.h"

/* A whole number from `least` to `most`. */
bool quantity_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value,
                            GError **error);

/* A number from 0 to `most` with up to three decimals, as thousandths. */
bool quantity_parse_milli(const char *text, int64_t most, int64_t *milli, GError **error);

/* Seconds ("90", "0.5"), units ("90s", "1h30m", "2d") or a clock's form ("1:30:00", "2-12:00:00"),
 * rounded to the millisecond. */
bool quantity_parse_duration(const char *text, Millis *duration, GError **error);

/* "40G", "40GiB" or "512M", where G is 1024 M, as MiB. A plain number is MiB. */
bool quantity_parse_memory(const char *text, int64_t *mib, GError **error);

/* "2030-01-31T09:00:00Z", or seconds since 1970. */
bool quantity_parse_moment(const char *text, Millis *moment, GError **error);

/* Short enough to return by value, so that `quantity_milli(x).text` can be a printf argument. */
typedef struct {
    char text[32];
} QuantityText;

/* "8", "0.46" */
QuantityText quantity_milli(int64_t milli);

/* The two largest units: "0.25s", "45s", "12m", "1h30m", "2d4h", or "never". */
QuantityText quantity_duration(Millis duration);

/* "2030-01-31T10:00:00+01:00", as it is in `zone`; or "never". */
QuantityText quantity_moment(Millis moment, GTimeZone *zone);
