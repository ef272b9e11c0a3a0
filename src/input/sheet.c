/* Checks each row against the header, and reads its cells as text, numbers and durations. */
#include "input/sheet.h"

#include <string.h>

#include "base/quantity.h"
#include "input/file.h"
#include "input/header.h"
#include "input/number.h"
#include "input/rows.h"

enum {
    MOST_MIB = 1024
};

struct Sheet {
    char *path;
    char *own_text; /* these two are NULL if the caller has them */
    Header *own_header;
    const SheetColumn *columns;
    size_t column_count;
    GPtrArray *warnings;
    const Header *header;
    Rows *rows;
    GString *number;         /* the last cell read as one, with a decimal point */
    GHashTable *first_lines; /* for sheet_check_unique(), by "COLUMN:TEXT" */
    bool had_short_row;
};

Sheet *sheet_create(const char *path, const Header *header, const SheetColumn *columns,
                    size_t column_count, GPtrArray *warnings)
{
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){
        .path = g_strdup(path),
        .columns = columns,
        .column_count = column_count,
        .warnings = warnings,
        .header = header,
        .rows = rows_create(strchr(header->start, '\n') + 1, header->line + 1, header->delimiter),
        .number = g_string_new(NULL),
        .first_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    rows_ignore(sheet->rows, header->start);
    return sheet;
}

Sheet *sheet_open(const char *path, const SheetColumn *columns, size_t column_count,
                  GPtrArray *warnings, GError **error)
{
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    Header *header = text ? header_find(path, text, columns, column_count, warnings, error) : NULL;
    if (!header)
        return NULL;
    Sheet *sheet = sheet_create(path, header, columns, column_count, warnings);
    sheet->own_text = g_steal_pointer(&text);
    sheet->own_header = header;
    return sheet;
}

void sheet_destroy(Sheet *sheet)
{
    if (!sheet)
        return;
    g_hash_table_unref(sheet->first_lines);
    g_string_free(sheet->number, TRUE);
    rows_destroy(sheet->rows);
    g_free(sheet->own_header);
    g_free(sheet->own_text);
    g_free(sheet->path);
    g_free(sheet);
}

/* People leave off empty cells at the end of a row, but a cell lost in the middle looks the same,
 * so the first short row gets a warning. */
static bool check_width(Sheet *sheet, GError **error)
{
    size_t count = rows_cell_count(sheet->rows);
    size_t width = sheet->header->width;
    for (size_t cell = width; cell < count; cell++)
        if (*rows_cell(sheet->rows, cell))
            return file_fail(error, sheet->path, sheet_line(sheet),
                             "the row has %zu cells and the header %zu; remove the extra ones, or "
                             "put quotes around a cell that holds a '%c'",
                             count, width, sheet->header->delimiter);
    if (count < width && !sheet->had_short_row) {
        sheet->had_short_row = true;
        g_ptr_array_add(sheet->warnings,
                        g_strdup_printf("%s:%d: the row has %zu cells and the header %zu; in such "
                                        "rows the last columns are taken as empty",
                                        sheet->path, sheet_line(sheet), count, width));
    }
    return true;
}

static bool check_required(const Sheet *sheet, GError **error)
{
    for (size_t column = 0; column < sheet->column_count; column++)
        if (sheet->columns[column].required && !*sheet_text(sheet, column))
            return sheet_fail(sheet, column, error, "it is empty; every row needs a value here");
    return true;
}

bool sheet_read(Sheet *sheet, SheetRowReader read_row, void *context, GError **error)
{
    RowsResult result;
    while ((result = rows_next(sheet->rows)) == ROWS_READ)
        if (!check_width(sheet, error) || !check_required(sheet, error) ||
            !read_row(sheet, context, error))
            return false;
    if (result == ROWS_TOO_LONG)
        return file_fail(error, sheet->path, sheet_line(sheet),
                         "the row is longer than %d MiB; check its line ends, and that its quotes "
                         "are closed",
                         LONGEST_ROW_MIB);
    return result == ROWS_END ||
           file_fail(error, sheet->path, sheet_line(sheet),
                     "a quote is misplaced or never closed; put quotes around the whole cell, and "
                     "double those inside it");
}

int sheet_line(const Sheet *sheet)
{
    return rows_line(sheet->rows);
}

const char *sheet_text(const Sheet *sheet, size_t column)
{
    const char *text = rows_cell(sheet->rows, sheet->header->cells[column]);
    const char *fallback = sheet->columns[column].fallback;
    return *text || !fallback ? text : fallback;
}

/* NULL if it could mean two things. A spreadsheet saves semicolons just where its decimal mark is
 * the comma. */
static const char *number_text(Sheet *sheet, size_t column, bool is_whole, GError **error)
{
    g_string_assign(sheet->number, sheet_text(sheet, column));
    if (number_respell(sheet->number, sheet->header->delimiter == ';' ? ',' : '.', is_whole, error))
        return sheet->number->str;
    sheet_blame(sheet, column, error);
    return NULL;
}

bool sheet_integer(Sheet *sheet, size_t column, int64_t least, int64_t most, int64_t *value,
                   GError **error)
{
    const char *text = number_text(sheet, column, true, error);
    return text && (!*text || quantity_parse_integer(text, least, most, value, error) ||
                    sheet_blame(sheet, column, error));
}

bool sheet_milli(Sheet *sheet, size_t column, int64_t most, int64_t *milli, GError **error)
{
    const char *text = number_text(sheet, column, false, error);
    return text && (!*text || quantity_parse_milli(text, most, milli, error) ||
                    sheet_blame(sheet, column, error));
}

bool sheet_duration(Sheet *sheet, size_t column, Millis *duration, GError **error)
{
    const char *text = number_text(sheet, column, false, error);
    return text && (!*text || quantity_parse_duration(text, duration, error) ||
                    sheet_blame(sheet, column, error));
}

bool sheet_memory(Sheet *sheet, size_t column, int64_t *mib, GError **error)
{
    const char *text = number_text(sheet, column, false, error);
    return text &&
           (!*text || quantity_parse_memory(text, mib, error) || sheet_blame(sheet, column, error));
}

bool sheet_boolean(Sheet *sheet, size_t column, bool *value, GError **error)
{
    static const char *const YES[] = {"yes", "y", "true", "1", NULL};
    static const char *const NO[] = {"no", "n", "false", "0", NULL};
    const char *text = sheet_text(sheet, column);
    if (!*text)
        return true;
    g_autofree char *word = g_ascii_strdown(text, -1);
    *value = g_strv_contains(YES, word);
    return *value || g_strv_contains(NO, word) ||
           sheet_fail(sheet, column, error, "'%.40s' is neither yes nor no", text);
}

bool sheet_check_unique(Sheet *sheet, size_t column, GError **error)
{
    const char *text = sheet_text(sheet, column);
    g_autofree char *key = g_strconcat(sheet->columns[column].name, ":", text, NULL);
    int first_line = GPOINTER_TO_INT(g_hash_table_lookup(sheet->first_lines, key));
    if (first_line)
        return sheet_fail(sheet, column, error, "'%.60s' is on line %d too; give each row its own",
                          text, first_line);
    g_hash_table_insert(sheet->first_lines, g_steal_pointer(&key),
                        GINT_TO_POINTER(sheet_line(sheet)));
    return true;
}

bool sheet_fail(const Sheet *sheet, size_t column, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), ERROR_INPUT, format, arguments));
    va_end(arguments);
    return sheet_blame(sheet, column, error);
}

bool sheet_blame(const Sheet *sheet, size_t column, GError **error)
{
    g_prefix_error(error, "%s:%d: column '%s': ", sheet->path, sheet_line(sheet),
                   sheet->columns[column].name);
    return false;
}
