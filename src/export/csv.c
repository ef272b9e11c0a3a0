#include "export/csv.h"

#include <csv.h>
#include <string.h>

#include "export/plain.h"

/* Looks past apostrophes too, so that text which starts with its own comes back with them. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "' \t\n");
    return *text && strchr("=+-@", *text);
}

const char *csv_unguard(const char *cell)
{
    return cell + (*cell == '\'' && needs_guard(cell));
}

static void add_cell(GString *out, const char *text, bool is_number)
{
    g_autofree char *plain = plain_text(text);
    g_autofree char *cell = g_strconcat(!is_number && needs_guard(plain) ? "'" : "", plain, NULL);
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
            add_cell(out, grid_cell(grid, row, column),
                     row > 0 && grid_column(grid, column)->is_number);
            g_string_append_c(out, column + 1 < width ? ',' : '\n');
        }
    }
}
