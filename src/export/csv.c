#include "export/csv.h"

#include <csv.h>
#include <string.h>

#include "export/plain.h"

/* A spreadsheet that expects semicolons or tabs doesn't see our quotes as a cell's, and so starts
 * a cell after each of these. */
static bool may_start_cell(const char *text, const char *at)
{
    return at == text || strchr(";\t\n", at[-1]);
}

/* Looks past apostrophes too, so that text which starts with its own comes back with them. */
static bool needs_guard(const char *at)
{
    static const char *const SIGNS[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    at += strspn(at, "'\" ");
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
        if (strncmp(at, SIGNS[i], strlen(SIGNS[i])) == 0)
            return true;
    return false;
}

static char *guard(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (may_start_cell(text, at) && needs_guard(at))
            g_string_append_c(out, '\'');
        g_string_append_c(out, *at);
    }
    return g_string_free(out, FALSE);
}

const char *csv_unguard(const char *cell)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = cell; *at; at++)
        if (*at != '\'' || !may_start_cell(cell, at) || !needs_guard(at))
            g_string_append_c(out, *at);
    return out->len == strlen(cell) ? cell : g_intern_string(out->str);
}

static void add_cell(GString *out, const char *text, bool is_number)
{
    g_autofree char *plain = plain_text(text);
    g_autofree char *cell = is_number ? g_strdup(plain) : guard(plain);
    /* Some spreadsheets split at semicolons and tabs as well. */
    if (!strpbrk(cell, ",;\t\n\"")) {
        g_string_append(out, cell);
        return;
    }
    size_t start = out->len;
    size_t size = csv_write(NULL, 0, cell, strlen(cell));
    csv_write(g_string_set_size(out, start + size)->str + start, size, cell, strlen(cell));
}

void csv_add_grid(GString *out, const Grid *grid)
{
    g_string_append(out, "\xEF\xBB\xBF");
    size_t width = grid_column_count(grid);
    for (size_t row = 0; row < grid_row_count(grid); row++) {
        for (size_t column = 0; column < width; column++) {
            add_cell(out, grid_cell(grid, row, column), grid_has_number(grid, row, column));
            g_string_append_c(out, column + 1 < width ? ',' : '\n');
        }
    }
}
