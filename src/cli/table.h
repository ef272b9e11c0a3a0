/* Aligned columns on stdout. Every cell is made safe for the terminal. */
#pragma once

#include <glib.h>

typedef struct Table Table;

/* `headings` ends with NULL. One that starts with '>' is aligned to the right. */
Table *table_create(const char *const *headings);
void table_destroy(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* Fills the next cell, from left to right and then on a new row. */
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the row that was last added to an indented line below it, for text too long for a cell. */
void table_add_note(Table *table, const char *text);

void table_print(Table *table);
