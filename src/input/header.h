/* Finds a sheet's header, its delimiter, and which cell of a row each column is in. */
#pragma once

#include "input/sheet.h"

#define NO_CELL SIZE_MAX

typedef struct {
    const char *start; /* within the text */
    int line;
    char delimiter;
    size_t width;   /* up to the last cell that has a heading */
    size_t cells[]; /* for each column, or NO_CELL */
} Header;

/* The caller frees the result with g_free(). */
Header *header_find(const char *path, const char *text, const SheetColumn *columns,
                    size_t column_count, GPtrArray *warnings, GError **error);

/* For a caller that assigns the cells itself: sets the start, the line and the delimiter of the
 * line that has the most of `names`, and returns its headings. NULL if no line has any. */
GStrv header_locate(const char *text, const char *const *names, Header *header);

/* A heading, spelt as column names are. The caller frees it. */
char *header_spell(const char *heading);

/* As sheet_open(), for a text whose header is known. The text and the header must outlive it. */
Sheet *sheet_create(const char *path, const Header *header, const SheetColumn *columns,
                    size_t column_count, GPtrArray *warnings);

/* Sorting a file, or joining it to one with no header, leaves rows where a title may stand. */
void header_warn_of_rows_above(const char *path, const char *text, const Header *header,
                               GPtrArray *warnings);
