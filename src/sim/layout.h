/* One kind of table, in the layouts that different programs give it. A layout only says which
 * heading each of our fields has there, just as a user's `--column` does. docs/traces.md has them.
 */
#pragma once

#include "base/date.h"
#include "input/sheet.h"
#include "sim/unit.h"

/* What the user says of a file. All of it may be left zero. */
typedef struct {
    GPtrArray *columns; /* "field=heading" */
    GPtrArray *fills;   /* "field=value" */
    GPtrArray *units;   /* "field=unit" */
    const char *header; /* for a file that has none */
    const char *other_teams;
    DateOrders date_order;
    GTimeZone *zone; /* of dates that name none; otherwise the policy's */
} FileHints;

typedef struct {
    const char *name;
    bool required;   /* in our own layout */
    bool is_foreign; /* our own layout lacks it */
    bool is_moment;
    Measure measure;
} Field;

/* Of several for one field, the first that the file has counts. A field with none keeps its own
 * name, and one with "" is not read. */
typedef struct {
    size_t field;
    const char *heading;
    const char *unit; /* of a plain number; NULL for ours */
} Alias;

typedef struct {
    const char *name;
    const char *signature[2]; /* each lists headings, of which the file must have one */
    const Alias *aliases;     /* ends with a NULL heading */
    const char *separators;   /* of Slurm's tables, which are not CSV; or NULL */
    const char *remedy;       /* how to get a file that will do; or NULL */
    bool has_dates;
} Layout;

typedef struct {
    const Field *fields;
    size_t field_count;
    const Layout *layouts; /* other than our own */
    size_t layout_count;
    const char *remedy; /* for a file that is in none of them */
} TableKind;

typedef struct Records Records;

/* Recognises the layout of `text`, which is from file_read_text(). All arguments must outlive the
 * result. `warnings` is as for sheet_open(). */
Records *records_open(const char *path, const char *text, const TableKind *kind,
                      const FileHints *hints, GTimeZone *usual_zone, GPtrArray *warnings,
                      GError **error);
void records_destroy(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_destroy)

/* Its columns are the fields. */
Sheet *records_sheet(const Records *records);

/* NULL for our own. */
const Layout *records_layout(const Records *records);

/* Whether the file is in our own layout, with no column renamed. */
bool records_are_ours(const Records *records);

/* Whether the file has a column for the field, or `--fill` a value. */
bool records_have(const Records *records, size_t field);

/* Whether the user has chosen its column, or that it has none. */
bool records_are_mapped(const Records *records, size_t field);

/* Whether the field outranks what other columns imply for it in this row: it has a cell of its own,
 * or the user has chosen its column. A value from `--fill` doesn't. */
bool records_state(const Records *records, size_t field);

/* Sets an error that says what the file lacks, and how to supply `field`. Returns false. */
bool records_fail_missing(const Records *records, size_t field, const char *what, GError **error);

/* Fails if the row has nothing for the field. */
bool records_need(const Records *records, size_t field, GError **error);

/* Whether the cell is a plain number, and neither the layout nor `--unit` gives its unit. */
bool records_lack_unit(const Records *records, size_t field);

/* As sheet_duration() and sheet_memory(), with the column's unit for a plain number. */
bool records_span(const Records *records, size_t field, Millis *span, GError **error);
bool records_memory(const Records *records, size_t field, int64_t most, int64_t *mib,
                    GError **error);

/* A date, or a time on the file's own clock. An empty cell leaves the result as it is. */
bool records_moment(Records *records, size_t field, Millis *moment, GError **error);

/* Whether records_moment() has met a date. */
bool records_have_dates(const Records *records);
