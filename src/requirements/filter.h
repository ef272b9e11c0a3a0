/* Narrows a comparison to the categories, keywords, requirements and technologies asked for. */
#pragma once

#include "requirements/comparison.h"

typedef enum {
    FILTER_CATEGORY, /* a part of its name, the letters of its numbers, or its kind */
    FILTER_KEYWORD,
    FILTER_NUMBER,
    FILTER_TECHNOLOGY, /* a part of its name */
    FILTER_COUNT,
} FilterKind;

/* For each kind, the words of which a row must match one; with none, every row does. A word may be
 * a list with commas. One that matches nothing is an error, and so is leaving no requirement. */
bool filter_apply(Comparison *comparison, GPtrArray *const words[FILTER_COUNT], GError **error);
