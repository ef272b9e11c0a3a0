#include "cli/table.h"

#include <libsmartcols.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/wrap.h"

enum {
    NOTE_INDENT = 4
};

struct Table {
    struct libscols_table *columns;
    struct libscols_line *row;
    size_t cell_count;
    GPtrArray *notes; /* by row; NULL for one that has none */
};

Table *table_create(const char *const *headings)
{
    Table *table = g_new0(Table, 1);
    table->columns = scols_new_table();
    table->notes = g_ptr_array_new_with_free_func(g_free);
    /* Our own escaping is enough, and the library's would mangle UTF-8 in the C locale. */
    scols_table_enable_noencoding(table->columns, true);
    scols_table_set_termforce(table->columns, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(table->columns, "  ");
    for (; *headings; headings++) {
        bool right = **headings == '>';
        g_autofree char *heading = text_printable(*headings + right);
        scols_table_new_column(table->columns, heading, 0, right ? SCOLS_FL_RIGHT : 0);
    }
    return table;
}

void table_destroy(Table *table)
{
    if (!table)
        return;
    scols_unref_table(table->columns);
    g_ptr_array_unref(table->notes);
    g_free(table);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cell = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t column = table->cell_count++ % scols_table_get_ncols(table->columns);
    if (column == 0) {
        table->row = scols_table_new_line(table->columns, NULL);
        g_ptr_array_add(table->notes, NULL);
    }
    g_autofree char *printable = text_printable(cell);
    scols_line_set_data(table->row, column, printable);
}

void table_add_note(Table *table, const char *text)
{
    table->notes->pdata[table->notes->len - 1] = text_printable(text);
}

/* In a pipe it stays on one line, for grep. */
static void print_note(const char *note)
{
    int width = isatty(STDOUT_FILENO) ? wrap_terminal_width() - NOTE_INDENT : G_MAXINT;
    g_auto(GStrv) lines = wrap_lines(note, width);
    for (char **line = lines; *line; line++)
        printf("%*s%s\n", NOTE_INDENT, "", *line);
}

void table_print(Table *table)
{
    char *text = NULL;
    if (!table->notes->len || scols_print_table_to_string(table->columns, &text) != 0)
        return;
    /* The headings and then one line a row, since no cell holds a line break. */
    char *rest = text;
    puts(strsep(&rest, "\n"));
    for (guint row = 0; rest && row < table->notes->len; row++) {
        puts(strsep(&rest, "\n"));
        if (table->notes->pdata[row])
            print_note(table->notes->pdata[row]);
    }
    free(text);
}
