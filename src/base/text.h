/* Text that came from users: showing it safely, and guessing what a misspelling meant. */
#pragma once

#include <glib.h>

/* A copy that is safe on a terminal: control characters (newlines too), direction overrides and
 * invalid UTF-8 become visible escapes. The caller frees it. */
char *text_printable(const char *text);

/* The candidate nearest in spelling, or NULL if none is near. `candidates` ends with NULL. */
const char *text_nearest(const char *word, const char *const *candidates);

/* The end of a message about an unknown word: "did you mean 'x'?" if a candidate is near, else
 * "choose from a, b, c". The caller frees it. */
char *text_suggest(const char *word, const char *const *candidates);
