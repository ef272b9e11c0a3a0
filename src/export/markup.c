#include "export/markup.h"

#include <string.h>

#include "export/plain.h"

void html_add(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *plain = plain_text(html);
    g_string_append(out, plain);
}

/* Escaping no more than could be markup keeps the source readable. */
static bool is_markdown(const char *start, const char *at)
{
    if (*at == '_')
        return at == start || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    if (*at == '.' || *at == ')') /* "1. " opens a list */
        return at > start && start + strspn(start, "0123456789") == at && !g_ascii_isalnum(at[1]);
    return strchr("\\`*[]<>|&~#$", *at) || (at == start && strchr("-+=", *at));
}

void markdown_add(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *plain = g_strstrip(plain_text(text));
    g_string_append(out, before);
    for (const char *at = plain; *at; at++) {
        if (*at == '\n')
            g_string_append(out, "<br>");
        else
            g_string_append_printf(out, "%s%c", is_markdown(plain, at) ? "\\" : "", *at);
    }
    g_string_append(out, after);
}

static void add_row(GString *out, const Grid *grid, size_t row)
{
    for (size_t column = 0; column < grid_column_count(grid); column++)
        markdown_add(out, "| ", grid_cell(grid, row, column), " ");
    g_string_append(out, "|\n");
}

void markdown_add_grid(GString *out, const Grid *grid)
{
    add_row(out, grid, 0);
    for (size_t column = 0; column < grid_column_count(grid); column++)
        g_string_append(out, grid_column(grid, column)->is_number ? "| ---: " : "| --- ");
    g_string_append(out, "|\n");
    for (size_t row = 1; row < grid_row_count(grid); row++)
        add_row(out, grid, row);
    g_string_append_c(out, '\n');
}
