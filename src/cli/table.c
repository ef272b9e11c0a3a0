#include "cli/table.h"

#include <libsmartcols.h>
#include <stdbool.h>

#include "base/text.h"

struct Table {
    struct libscols_table *columns;
    struct libscols_line *row;
    size_t cell_count;
};

Table *table_create(const char *const *headings)
{
    Table *table = g_new0(Table, 1);
    table->columns = scols_new_table();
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
    g_free(table);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cell = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t column = table->cell_count++ % scols_table_get_ncols(table->columns);
    if (column == 0)
        table->row = scols_table_new_line(table->columns, NULL);
    g_autofree char *printable = text_printable(cell);
    scols_line_set_data(table->row, column, printable);
}

void table_print(Table *table)
{
    scols_print_table(table->columns);
}
