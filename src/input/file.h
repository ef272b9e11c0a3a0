/* The one place where a user's file becomes text, and the form of every error about one. */
#pragma once

#include "base/error.h"

/* Reads UTF-8, or UTF-16 with a byte order mark, from a file or a pipe, gzipped or not. The result
 * is valid UTF-8 with no mark and no NUL, and every line of it ends in "\n". The caller frees it.
 */
char *file_read_text(const char *path, size_t most_mib, GError **error);

/* Sets an input error that reads "PATH:LINE: cause", and returns false. */
bool file_fail(GError **error, const char *path, int line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The line, counted from 1, that the byte at `offset` is on. */
int file_line_at(const char *text, size_t offset);
