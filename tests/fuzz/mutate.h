/* Changes an input a word or a value at a time. Most changes to single bytes get no further than
 * the JSON or YAML library. */
#pragma once

#include <glib.h>

/* The same seed makes the same change. */
void mutate(GString *input, guint32 seed);
