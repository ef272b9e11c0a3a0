/* Comparators for qsort() and GLib. */
#pragma once

#include <glib.h>

#include "base/units.h"

static inline int millis_compare(const void *a, const void *b)
{
    return (*(const Millis *)a > *(const Millis *)b) - (*(const Millis *)a < *(const Millis *)b);
}

/* For a GTree whose keys are strings. */
static inline int name_compare(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return g_strcmp0(a, b);
}
