/* Times as people type them. */
#pragma once

#include "base/error.h"
#include "base/units.h"

/* "now", "+2h", "09:00" (the next), "2030-01-31", "2030-01-31 09:00", ISO 8601, or seconds since
 * 1970. A time that names no zone is in `zone`. */
bool moment_parse(const char *text, GTimeZone *zone, Millis now, Millis *moment, GError **error);
