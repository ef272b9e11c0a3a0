/* Writing HTML and Markdown in which users' text stays text. */
#pragma once

#include "export/grid.h"

/* As printf(), but the format is markup and every argument is text, which is escaped for an
 * element's content or a quoted attribute. */
void html_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds `before` and `after` as they are, and between them `text`, escaped and on one line. */
void markdown_add(GString *out, const char *before, const char *text, const char *after);

/* A GitHub-flavoured table, and a blank line. */
void markdown_add_grid(GString *out, const Grid *grid);
