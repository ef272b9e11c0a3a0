/* Splits CSV text into rows of cells, and keeps count of lines, which libcsv doesn't. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Rows Rows;

typedef enum {
    ROWS_READ,
    ROWS_END,
    ROWS_BAD_QUOTE,
    ROWS_TOO_LONG,
} RowsResult;

enum {
    LONGEST_ROW_MIB = 1
};

/* For a caller that splits lines by itself: fails at the first that is too long for a row. */
bool rows_check_lines(const char *path, const char *text, GError **error);

/* `text` is from file_read_text(), starts on line `line`, and must outlive the result. */
Rows *rows_create(const char *text, int line, char delimiter);
void rows_destroy(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_destroy)

/* Passes over copies of the line that starts at `line`, as joining files makes of a header. */
void rows_ignore(Rows *rows, const char *line);

/* Moves to the next row that has anything in it. */
RowsResult rows_next(Rows *rows);

/* Where the current row starts. */
int rows_line(const Rows *rows);
size_t rows_cell_count(const Rows *rows);

/* Without the space around it; "" past the end of the row. Valid until the next row. */
const char *rows_cell(const Rows *rows, size_t index);
