/* libcsv pushes cells at callbacks. Feeding it a line at a time turns that into one row per call,
 * and tells which line the row is on. */
#include "input/rows.h"

#include <csv.h>
#include <string.h>

#include "input/file.h"

struct Rows {
    struct csv_parser parser;
    const char *rest;
    int rest_line;
    int line;
    GString *cells; /* one after the other, each with its NUL */
    GArray *starts; /* of size_t: offsets into `cells` */
    bool complete;
    const char *ignored;
    size_t ignored_length; /* with its line end; 0 if there is none */
};

bool rows_check_lines(const char *path, const char *text, GError **error)
{
    for (int line = 1; *text; line++) {
        size_t length = strcspn(text, "\n") + 1;
        if (length > LONGEST_ROW_MIB << 20)
            return file_fail(error, path, line,
                             "the row is longer than %d MiB; check that this is the right file",
                             LONGEST_ROW_MIB);
        text += length;
    }
    return true;
}

Rows *rows_create(const char *text, int line, char delimiter)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){.rest = text,
                   .rest_line = line,
                   .cells = g_string_new(NULL),
                   .starts = g_array_new(FALSE, FALSE, sizeof(size_t))};
    csv_init(&rows->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&rows->parser, delimiter);
    /* Its buffer grows by this much at a time; an unclosed quote makes a cell of many lines. */
    csv_set_blk_size(&rows->parser, 1 << 16);
    return rows;
}

void rows_destroy(Rows *rows)
{
    if (!rows)
        return;
    csv_free(&rows->parser);
    g_string_free(rows->cells, TRUE);
    g_array_unref(rows->starts);
    g_free(rows);
}

/* Unicode's spaces too: text pasted from a page brings no-break and zero-width ones. */
static bool is_space(const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    return g_unichar_isspace(letter) || letter == 0x200B || letter == 0xFEFF;
}

static void on_cell(void *data, size_t length, void *context)
{
    Rows *rows = context;
    const char *start = length ? data : "";
    const char *end = start + length;
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    g_array_append_val(rows->starts, rows->cells->len);
    g_string_append_len(rows->cells, start, end - start);
    g_string_append_c(rows->cells, '\0');
}

static void on_row_end(int terminator G_GNUC_UNUSED, void *context)
{
    ((Rows *)context)->complete = true;
}

static RowsResult read_row(Rows *rows)
{
    g_string_truncate(rows->cells, 0);
    g_array_set_size(rows->starts, 0);
    rows->line = rows->rest_line;
    rows->complete = false;
    for (const char *start = rows->rest; !rows->complete && *rows->rest;) {
        size_t length = strcspn(rows->rest, "\n") + 1;
        if (rows->rest + length - start > LONGEST_ROW_MIB << 20)
            return ROWS_TOO_LONG;
        if (csv_parse(&rows->parser, rows->rest, length, on_cell, on_row_end, rows) != length)
            return ROWS_BAD_QUOTE;
        rows->rest += length;
        rows->rest_line++;
    }
    return rows->complete ? ROWS_READ : ROWS_BAD_QUOTE;
}

void rows_ignore(Rows *rows, const char *line)
{
    rows->ignored = line;
    rows->ignored_length = strcspn(line, "\n") + 1;
}

RowsResult rows_next(Rows *rows)
{
    while (*rows->rest) {
        bool is_ignored =
            rows->ignored_length && strncmp(rows->rest, rows->ignored, rows->ignored_length) == 0;
        RowsResult result = read_row(rows);
        bool is_blank = rows->cells->len == rows->starts->len;
        if (result != ROWS_READ || !(is_blank || is_ignored))
            return result;
    }
    return ROWS_END;
}

int rows_line(const Rows *rows)
{
    return rows->line;
}

size_t rows_cell_count(const Rows *rows)
{
    return rows->starts->len;
}

const char *rows_cell(const Rows *rows, size_t index)
{
    if (index >= rows->starts->len)
        return "";
    return rows->cells->str + g_array_index(rows->starts, size_t, index);
}
