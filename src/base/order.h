/* Comparators for qsort() and GLib. */
#pragma once

#include "base/units.h"

static inline int millis_compare(const void *a, const void *b)
{
    return (*(const Millis *)a > *(const Millis *)b) - (*(const Millis *)a < *(const Millis *)b);
}
