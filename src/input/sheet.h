/* A CSV file with a header, read a row at a time, as people and spreadsheets really save one:
 * commas, semicolons, tabs or bars; headings in any case and order; a title above them; blank rows;
 * decimal commas. What could be read in two ways is an error, "PATH:LINE: column 'NAME': cause". */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef struct {
    const char *name;     /* in lower case; "Time Limit" and "time-limit" both find "time_limit" */
    bool required;        /* the file must have the column, and every row a value in it */
    const char *fallback; /* stands for an empty cell; or NULL */
} SheetColumn;

typedef struct Sheet Sheet;

/* Columns are then known by their index in `columns`, which must outlive the sheet. What was
 * tolerated but should be known, such as an ignored column, is added to `warnings` as strings
 * that the array must free. */
Sheet *sheet_open(const char *path, const SheetColumn *columns, size_t column_count,
                  GPtrArray *warnings, GError **error);
void sheet_destroy(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_destroy)

typedef bool (*SheetRowReader)(Sheet *sheet, void *context, GError **error);

/* Calls `read_row` for each row, up to the first error. The functions below are for it to use. */
bool sheet_read(Sheet *sheet, SheetRowReader read_row, void *context, GError **error);

int sheet_line(const Sheet *sheet);

/* "" if the cell is empty or the file lacks the column. Valid until the next row. */
const char *sheet_text(const Sheet *sheet, size_t column);

/* As in base/quantity.h, except that an empty cell leaves the result as it is. */
bool sheet_integer(Sheet *sheet, size_t column, int64_t least, int64_t most, int64_t *value,
                   GError **error);
bool sheet_milli(Sheet *sheet, size_t column, int64_t most, int64_t *milli, GError **error);
bool sheet_duration(Sheet *sheet, size_t column, Millis *duration, GError **error);
bool sheet_memory(Sheet *sheet, size_t column, int64_t *mib, GError **error);
/* Yes or no, true or false, 1 or 0. */
bool sheet_boolean(Sheet *sheet, size_t column, bool *value, GError **error);

/* Fails if an earlier row that was checked had the same text in this column. */
bool sheet_check_unique(Sheet *sheet, size_t column, GError **error);

/* Sets an input error about a cell, and returns false. */
bool sheet_fail(const Sheet *sheet, size_t column, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Makes an error that is already set one about a cell, and returns false. */
bool sheet_blame(const Sheet *sheet, size_t column, GError **error);
