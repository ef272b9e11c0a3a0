/* Kubernetes' spellings of amounts and moments. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

/* "500m", "1.5Gi" or "12e6" in units of 1/scale (1 or MILLI), rounded up as Kubernetes does. An
 * amount beyond UNLIMITED is UNLIMITED. False if it is negative or not a quantity. */
bool kube_quantity_parse(const char *text, int64_t scale, int64_t *amount);

/* An RFC 3339 time as milliseconds since 1970, or NEVER if `text` is NULL or something else. */
Millis kube_time_parse(const char *text);
