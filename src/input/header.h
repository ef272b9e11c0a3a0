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
