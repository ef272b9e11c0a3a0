/* Fitting text to the terminal's width. Widths are in character cells. */
#pragma once

#include <glib.h>

/* COLUMNS, or else the terminal's, kept within what reads well. */
int wrap_terminal_width(void);

/* Of text that is printable. */
int wrap_text_width(const char *text);

/* At least one line, each printable and no wider than `width`. It breaks at spaces and newlines,
 * and within a word only if that is wider than a line. */
GStrv wrap_lines(const char *text, int width);

/* Spaces, up to `column` on the last line of `out`. */
void wrap_pad(GString *out, int column);

/* Continues the last line of `out` from `column`, wraps back to it, and ends the line. */
void wrap_add(GString *out, int column, const char *format, ...) G_GNUC_PRINTF(3, 4);
