/* The inside of Records, which layout.c opens, hints.c adds the user's word to, and records.c
 * reads. */
#pragma once

#include "input/header.h"
#include "sim/layout.h"

struct Records {
    const char *path;
    const TableKind *kind;
    const FileHints *hints;
    GTimeZone *zone;
    const Layout *layout;
    char *text; /* where the file's own would not do; or NULL */
    Header *header;
    SheetColumn *columns;
    const char **mapped; /* by field: the user's heading for it, or NULL */
    const Unit **units;  /* by field; NULL for our own */
    GStrv headings;
    Sheet *sheet;
    DateOrders orders; /* 0 until a date needs them */
    bool has_dates;
};

/* Takes in `--column`, `--fill` and `--unit`. */
bool records_read_hints(Records *records, GError **error);

/* The text under the line that `--header` gives. The caller frees it. */
char *records_add_header(const Records *records, const char *text, GError **error);

Sheet *records_create_sheet(const Records *records, GPtrArray *warnings);

static inline size_t count_in_line(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text && *text != '\n'; text++)
        count += *text == wanted;
    return count;
}
