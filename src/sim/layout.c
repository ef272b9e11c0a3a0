/* Recognises a file's layout, and finds each field's column. */
#include "sim/layout.h"

#include <string.h>

#include "base/text.h"
#include "input/file.h"
#include "input/rows.h"
#include "sim/records.h"
#include "sim/slurm_table.h"

enum {
    LINES_SEARCHED = 50,
    LONGEST_HEADER = 64 * 1024,
};

/* ---- Recognising ---- */

static size_t find_cell(GStrv headings, const char *name)
{
    g_autofree char *spelling = header_spell(name);
    for (size_t cell = 0; *spelling && headings[cell]; cell++)
        if (g_str_equal(headings[cell], spelling))
            return cell;
    return NO_CELL;
}

static bool has_signature(const Layout *layout, GStrv headings, bool to_the_letter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layout->signature) && layout->signature[i]; i++) {
        g_auto(GStrv) names = g_strsplit(layout->signature[i], " ", -1);
        char **name = names;
        while (*name && (to_the_letter ? !g_strv_contains((const char *const *)headings, *name)
                                       : find_cell(headings, *name) == NO_CELL))
            name++;
        if (!*name)
            return false;
    }
    return true;
}

/* The layout of which this line is the header, as Slurm prints it; or NULL. */
static const Layout *find_printed(const TableKind *kind, const char *line, char *separator)
{
    size_t length = strcspn(line, ",;\t\"\n");
    if (line[length] != '\n' || length > LONGEST_HEADER)
        return NULL;
    *separator = count_in_line(line, '|') ? '|' : ' ';
    g_auto(GStrv) headings = slurm_table_split(line, *separator);
    for (size_t i = 0; i < kind->layout_count; i++)
        if (kind->layouts[i].separators && has_signature(&kind->layouts[i], headings, true))
            return &kind->layouts[i];
    return NULL;
}

static bool add_remedy(const char *remedy, GError **error)
{
    g_autofree char *cause = (*error)->message;
    (*error)->message = g_strconcat(cause, remedy ? ". " : NULL, remedy, NULL);
    return false;
}

/* If the text is one of Slurm's tables, moves on to the same as CSV. */
static bool convert_printed(Records *records, const char **text, int *first_line,
                            GPtrArray *warnings, GError **error)
{
    const char *at = *text;
    for (int line = *first_line; *at && line <= LINES_SEARCHED; line++, at = strchr(at, '\n') + 1) {
        char separator = 0;
        const Layout *layout = find_printed(records->kind, at, &separator);
        if (!layout)
            continue;
        char *csv = NULL;
        if (strchr(layout->separators, separator))
            csv = slurm_table_to_csv(records->path, at, line, separator,
                                     strchr(layout->separators, ' '), error);
        else
            file_fail(error, records->path, line,
                      "these columns have fixed widths, which cut values short");
        if (!csv)
            return add_remedy(layout->remedy, error);
        if (separator != ' ')
            header_warn_of_rows_above(records->path, *text,
                                      &(Header){.start = at, .line = line, .delimiter = separator},
                                      warnings);
        g_free(records->text);
        *text = records->text = csv;
        *first_line = line;
        break;
    }
    return true;
}

/* Every heading that could tell the header from a title. */
static GStrv list_known(const Records *records)
{
    const TableKind *kind = records->kind;
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < kind->field_count; i++) {
        const char *name = records->mapped[i] ? records->mapped[i] : kind->fields[i].name;
        if (*name)
            g_ptr_array_add(names, header_spell(name));
    }
    for (size_t i = 0; i < kind->layout_count; i++)
        for (const Alias *alias = kind->layouts[i].aliases; alias->heading; alias++)
            if (*alias->heading)
                g_ptr_array_add(names, header_spell(alias->heading));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static const Layout *recognise(const TableKind *kind, GStrv headings)
{
    bool is_ours = true;
    for (size_t i = 0; i < kind->field_count; i++)
        is_ours &=
            !kind->fields[i].required || find_cell(headings, kind->fields[i].name) != NO_CELL;
    for (size_t i = 0; !is_ours && i < kind->layout_count; i++)
        if (has_signature(&kind->layouts[i], headings, false))
            return &kind->layouts[i];
    return NULL;
}

/* ---- Finding each field's cell ---- */

static size_t find_usual_cell(const Records *records, size_t field)
{
    const Field *about = &records->kind->fields[field];
    bool is_renamed = false;
    for (const Alias *alias = records->layout ? records->layout->aliases : NULL;
         alias && alias->heading; alias++) {
        size_t cell =
            alias->field == field ? find_cell(records->headings, alias->heading) : NO_CELL;
        if (cell != NO_CELL && alias->unit && !records->units[field])
            records->units[field] = unit_find(about->measure, alias->unit, NULL);
        if (cell != NO_CELL)
            return cell;
        is_renamed |= alias->field == field && !*alias->heading;
    }
    /* What `start` and `end` mean is plain, in a file that is not ours. */
    bool is_known = !about->is_foreign || (about->is_moment && records->hints->columns);
    return is_renamed || !is_known ? NO_CELL : find_cell(records->headings, about->name);
}

static bool fail_unknown_heading(const Records *records, size_t field, GError **error)
{
    g_autofree char *name = header_spell(records->mapped[field]);
    g_autofree char *fix = text_suggest(name, (const char *const *)records->headings);
    return file_fail(error, records->path, records->header->line,
                     "--column %s=%.60s: the file has no such column; %s",
                     records->kind->fields[field].name, records->mapped[field], fix);
}

static bool bind_fields(Records *records, GError **error)
{
    Header *header = records->header;
    for (size_t cell = 0; records->headings[cell]; cell++)
        header->width = *records->headings[cell] ? cell + 1 : header->width;
    for (size_t field = 0; field < records->kind->field_count; field++) {
        const char *mapped = records->mapped[field];
        size_t cell = header->cells[field] =
            mapped ? find_cell(records->headings, mapped) : find_usual_cell(records, field);
        if (cell == NO_CELL && mapped && *mapped)
            return fail_unknown_heading(records, field, error);
        if (cell == NO_CELL)
            continue;
        const char *heading = records->columns[field].name = records->headings[cell];
        /* Slurm's own tables may show one value twice. */
        if (!(records->layout && records->layout->separators) &&
            find_cell(records->headings + cell + 1, heading) != NO_CELL)
            return file_fail(error, records->path, header->line,
                             "there are two columns '%.60s'; keep one", heading);
    }
    return true;
}

static void warn_of_unread(const Records *records, GPtrArray *warnings)
{
    g_autoptr(GString) unread = g_string_new(NULL);
    for (size_t cell = 0; records->headings[cell]; cell++) {
        bool is_read = !*records->headings[cell];
        for (size_t field = 0; field < records->kind->field_count; field++)
            is_read |= records->header->cells[field] == cell;
        if (!is_read)
            g_string_append_printf(unread, "%s'%.60s'", unread->len ? ", " : "",
                                   records->headings[cell]);
    }
    if (unread->len)
        g_ptr_array_add(warnings, g_strdup_printf("%s:%d: ignoring %.600s", records->path,
                                                  records->header->line, unread->str));
}

/* Our own layout is held to its spelling: there, a heading that is nearly ours is a mistake. */
static bool bind_own_fields(Records *records, const char *text, GPtrArray *warnings, GError **error)
{
    const TableKind *kind = records->kind;
    g_autofree SheetColumn *own = g_new(SheetColumn, kind->field_count);
    size_t count = 0;
    for (size_t i = 0; i < kind->field_count; i++)
        if (!kind->fields[i].is_foreign)
            own[count++] = (SheetColumn){kind->fields[i].name, kind->fields[i].required};
    g_autofree Header *header = header_find(records->path, text, own, count, warnings, error);
    if (!header)
        return add_remedy(kind->remedy, error);
    *records->header = *header;
    count = 0;
    for (size_t i = 0; i < kind->field_count; i++)
        records->header->cells[i] = kind->fields[i].is_foreign ? NO_CELL : header->cells[count++];
    return true;
}

static bool find_header(Records *records, const char *text, int first_line, GPtrArray *warnings,
                        GError **error)
{
    const FileHints *hints = records->hints;
    g_auto(GStrv) known = list_known(records);
    records->headings = header_locate(text, (const char *const *)known, records->header);
    if (records->headings)
        records->layout = recognise(records->kind, records->headings);
    if (!records->headings ||
        (!records->layout && !hints->columns && !hints->fills && !hints->units && !hints->header))
        return bind_own_fields(records, text, warnings, error);
    records->header->line += first_line - 1;
    header_warn_of_rows_above(records->path, text, records->header, warnings);
    if (!bind_fields(records, error))
        return false;
    if (!records->layout)
        warn_of_unread(records, warnings);
    return true;
}

Records *records_open(const char *path, const char *text, const TableKind *kind,
                      const FileHints *hints, GTimeZone *usual_zone, GPtrArray *warnings,
                      GError **error)
{
    g_autoptr(Records) records = g_new(Records, 1);
    *records = (Records){path,
                         kind,
                         hints,
                         hints->zone ? hints->zone : usual_zone,
                         .header = g_malloc0(sizeof(Header) + kind->field_count * sizeof(size_t)),
                         .columns = g_new0(SheetColumn, kind->field_count),
                         .mapped = g_new0(const char *, kind->field_count),
                         .units = g_new0(const Unit *, kind->field_count),
                         .orders = hints->date_order};
    if (!rows_check_lines(path, text, error) || !records_read_hints(records, error))
        return NULL;
    if (hints->header)
        text = records->text = records_add_header(records, text, error);
    int first_line = hints->header ? 0 : 1;
    if (!text || !convert_printed(records, &text, &first_line, warnings, error) ||
        !find_header(records, text, first_line, warnings, error))
        return NULL;
    records->sheet = records_create_sheet(records, warnings);
    return g_steal_pointer(&records);
}

void records_destroy(Records *records)
{
    if (!records)
        return;
    sheet_destroy(records->sheet);
    g_strfreev(records->headings);
    g_free(records->units);
    g_free(records->mapped);
    g_free(records->columns);
    g_free(records->header);
    g_free(records->text);
    g_free(records);
}

bool records_fail_missing(const Records *records, size_t field, const char *what, GError **error)
{
    const char *name = records->kind->fields[field].name;
    file_fail(error, records->path, MAX(records->header->line, 1), "there is no column for %s",
              what);
    g_autofree char *options = g_strdup_printf(
        "Name one with --column %s=HEADING, or give every row a value with --fill %s=VALUE", name,
        name);
    return add_remedy(
        records->layout && records->layout->remedy ? records->layout->remedy : options, error);
}
