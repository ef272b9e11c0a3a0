/* What jansson lacks for our values. Each function returns a new reference. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "base/units.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* For json_dump*(): enough digits for milliseconds since 1970, few enough that 0.46 stays 0.46. */
#define JSON_OUTPUT_FLAGS JSON_REAL_PRECISION(15)

/* Unlike json_string(), never fails: invalid UTF-8 is replaced, and NULL gives null. */
json_t *json_text(const char *text);

/* Thousandths (of a GPU, of a second) as a number, with no decimals if it is whole. */
json_t *json_milli(int64_t milli);

/* The same, or null for NEVER. */
json_t *json_seconds(Millis time);
