/* Slurm's commands print tables with no quoting, which have to become CSV to be read. */
#pragma once

#include "base/error.h"

/* The table whose header starts `text`, on line `line`, as CSV with a line for each of its lines.
 * The separator is '|', or ' ' for any run of spaces. If its columns may have fixed widths, a value
 * that fills one is an error. The caller frees the result. */
char *slurm_table_to_csv(const char *path, const char *text, int line, char separator,
                         bool may_be_cut, GError **error);

/* The cells of the line that starts `text`. */
GStrv slurm_table_split(const char *text, char separator);
