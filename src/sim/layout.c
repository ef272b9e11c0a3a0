#include "sim/layout.h"

#include <math.h>
#include <string.h>

#include "base/quantity.h"
#include "base/text.h"
#include "input/file.h"
#include "input/header.h"
#include "input/number.h"
#include "input/rows.h"
#include "sim/slurm_table.h"

#define LONGEST_SPAN (365000 * DAY_MS)

enum {
    MIB = 1 << 20,
    LINES_SEARCHED = 50,
    LONGEST_HEADER = 64 * 1024,
};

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

/* ---- What the user says ---- */

/* The field of "field=value". */
static size_t find_field(const TableKind *kind, const char *option, const char *setting,
                         GError **error)
{
    g_autofree char *word = g_strndup(setting, strcspn(setting, "="));
    g_autofree char *name = header_spell(word);
    g_autofree const char **names = g_new0(const char *, kind->field_count + 1);
    for (size_t i = 0; i < kind->field_count; i++) {
        names[i] = kind->fields[i].name;
        if (g_str_equal(names[i], name))
            return i;
    }
    g_autofree char *fix = text_suggest(name, names);
    error_set(error, ERROR_INPUT, "%s %.60s: '%.40s' is none of our columns; %s", option, setting,
              word, fix);
    return NO_CELL;
}

/* An option may be any bytes, and is read as if it were part of the file. */
static bool check_encoding(const char *option, const char *value, GError **error)
{
    return g_utf8_validate(value, -1, NULL) ||
           error_set(error, ERROR_INPUT, "%s %.60s: this is not UTF-8; type it again", option,
                     value);
}

/* Sets `values` by field. */
static bool read_settings(const TableKind *kind, const char *option, const GPtrArray *settings,
                          const char **values, GError **error)
{
    for (guint i = 0; settings && i < settings->len; i++) {
        if (!check_encoding(option, settings->pdata[i], error))
            return false;
        size_t field = find_field(kind, option, settings->pdata[i], error);
        if (field == NO_CELL)
            return false;
        if (values[field])
            return error_set(error, ERROR_INPUT, "%s is given twice for '%s'", option,
                             kind->fields[field].name);
        values[field] = strchr(settings->pdata[i], '=') + 1;
    }
    return true;
}

static bool read_hints(Records *records, GError **error)
{
    const TableKind *kind = records->kind;
    g_autofree const char **fills = g_new0(const char *, kind->field_count);
    g_autofree const char **units = g_new0(const char *, kind->field_count);
    if (!read_settings(kind, "--unit", records->hints->units, units, error) ||
        !read_settings(kind, "--column", records->hints->columns, records->mapped, error) ||
        !read_settings(kind, "--fill", records->hints->fills, fills, error))
        return false;
    for (size_t i = 0; i < kind->field_count; i++) {
        records->columns[i] = (SheetColumn){.name = kind->fields[i].name, .fallback = fills[i]};
        records->units[i] = units[i] ? unit_find(kind->fields[i].measure, units[i], error) : NULL;
        if (units[i] && !records->units[i]) {
            g_prefix_error(error, "--unit %s=%.40s: ", kind->fields[i].name, units[i]);
            return false;
        }
    }
    return true;
}

static size_t count_of(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text && *text != '\n'; text++)
        count += *text == wanted;
    return count;
}

/* With the separator that gives the first row as many cells as the header has. */
static char *add_header(const Records *records, const char *text, GError **error)
{
    const char *header = records->hints->header;
    if (!check_encoding("--header", header, error))
        return NULL;
    const char *row = text + strspn(text, "\n");
    for (const char *separator = "|\t;,"; *separator; separator++) {
        size_t count = count_of(row, *separator);
        bool trails = *separator == '|' && count && row[strcspn(row, "\n") - 1] == '|' &&
                      count == count_of(header, ',') + 1;
        if (count - trails == count_of(header, ',')) {
            g_autofree char *line = g_strdelimit(g_strdup(header), ",", *separator);
            return g_strconcat(line, trails ? "|\n" : "\n", text, NULL);
        }
    }
    file_fail(error, records->path, 1,
              "--header names %zu columns, and the first row has another number; name each, with "
              "commas between them",
              count_of(header, ',') + 1);
    return NULL;
}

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
    *separator = count_of(line, '|') ? '|' : ' ';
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

static Sheet *create_sheet(const Records *records, GPtrArray *warnings)
{
    return sheet_create(records->path, records->header, records->columns,
                        records->kind->field_count, warnings);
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
    if (!rows_check_lines(path, text, error) || !read_hints(records, error))
        return NULL;
    if (hints->header)
        text = records->text = add_header(records, text, error);
    int first_line = hints->header ? 0 : 1;
    if (!text || !convert_printed(records, &text, &first_line, warnings, error) ||
        !find_header(records, text, first_line, warnings, error))
        return NULL;
    records->sheet = create_sheet(records, warnings);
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

/* ---- Rows ---- */

Sheet *records_sheet(const Records *records)
{
    return records->sheet;
}

const Layout *records_layout(const Records *records)
{
    return records->layout;
}

bool records_are_ours(const Records *records)
{
    return !records->layout && !records->hints->columns;
}

bool records_have(const Records *records, size_t field)
{
    return records->header->cells[field] != NO_CELL || records->columns[field].fallback;
}

bool records_are_mapped(const Records *records, size_t field)
{
    return records->mapped[field];
}

static bool has_cell(const Records *records, size_t field)
{
    const char *text = sheet_text(records->sheet, field);
    return *text && text != records->columns[field].fallback;
}

bool records_state(const Records *records, size_t field)
{
    return records->mapped[field] || has_cell(records, field);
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

bool records_need(const Records *records, size_t field, GError **error)
{
    return *sheet_text(records->sheet, field) ||
           sheet_fail(records->sheet, field, error, "it is empty; every row needs a value here");
}

/* ---- Units ---- */

static bool is_plain_number(const Records *records, size_t field)
{
    for (const char *at = sheet_text(records->sheet, field); *at; at++)
        if (*at == ':' || (g_ascii_isalpha(*at) && g_ascii_tolower(*at) != 'e'))
            return false;
    return has_cell(records, field);
}

bool records_lack_unit(const Records *records, size_t field)
{
    return !records->units[field] && is_plain_number(records, field) &&
           !date_orders(sheet_text(records->sheet, field));
}

static bool check_unit(const Records *records, size_t field, GError **error)
{
    const Field *about = &records->kind->fields[field];
    const Unit *unit = records->mapped[field] && records_lack_unit(records, field)
                           ? unit_suggested(about->measure, records->mapped[field])
                           : NULL;
    return !unit ||
           sheet_fail(
               records->sheet, field, error,
               "the heading seems to name a unit; add --unit %s=%s, or --unit %s=%s if it doesn't",
               about->name, unit->name, about->name, about->measure == MEASURE_TIME ? "s" : "M");
}

/* In milliseconds or bytes. */
static bool read_in_unit(const Records *records, size_t field, int64_t most, int64_t *value,
                         GError **error)
{
    g_autoptr(GString) number = g_string_new(sheet_text(records->sheet, field));
    if (!number_respell(number, records->header->delimiter == ';' ? ',' : '.', false, error))
        return sheet_blame(records->sheet, field, error);
    char *end = NULL;
    double amount = g_ascii_strtod(number->str, &end) * (double)records->units[field]->size;
    if (*end || amount < 0 || amount > (double)most)
        return sheet_fail(records->sheet, field, error,
                          "'%.40s' is no number, or is out of range for its unit",
                          sheet_text(records->sheet, field));
    *value = llround(amount);
    return true;
}

bool records_span(const Records *records, size_t field, Millis *span, GError **error)
{
    /* The comma of "1 day, 2:00:00" is no decimal mark. */
    const char *text = sheet_text(records->sheet, field);
    if (strstr(text, " day"))
        return quantity_parse_duration(text, span, error) ||
               sheet_blame(records->sheet, field, error);
    return records->units[field] && is_plain_number(records, field)
               ? read_in_unit(records, field, LONGEST_SPAN, span, error)
               : check_unit(records, field, error) &&
                     sheet_duration(records->sheet, field, span, error);
}

bool records_memory(const Records *records, size_t field, int64_t most, int64_t *mib,
                    GError **error)
{
    Sheet *sheet = records->sheet;
    if (!is_plain_number(records, field))
        return sheet_memory(sheet, field, mib, error) &&
               (*mib <= most || !*sheet_text(sheet, field) ||
                sheet_fail(sheet, field, error, "'%.40s' is too much", sheet_text(sheet, field)));
    if (!records->units[field])
        return check_unit(records, field, error) &&
               sheet_integer(sheet, field, 0, most, mib, error);
    int64_t bytes = 0;
    if (!read_in_unit(records, field, most * MIB, &bytes, error))
        return false;
    *mib = bytes / MIB;
    return true;
}

/* ---- Dates ---- */

static bool narrow_orders(Sheet *sheet, void *context, GError **error)
{
    Records *records = context;
    for (size_t field = 0; field < records->kind->field_count; field++) {
        const char *text = sheet_text(sheet, field);
        DateOrders orders = records->kind->fields[field].is_moment ? date_orders(text) : 0;
        if (orders && !(orders & records->orders))
            return sheet_fail(sheet, field, error,
                              "'%.40s' has its day and month in another order than the dates above "
                              "it; write them all as in 2030-01-31",
                              text);
        records->orders &= orders ? orders : DATE_ANY_ORDER;
    }
    return true;
}

/* One date that can be read in only one order settles it for the whole file. */
static bool learn_orders(Records *records, GError **error)
{
    g_autoptr(GPtrArray) said_already = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Sheet) again = create_sheet(records, said_already);
    records->orders = DATE_ANY_ORDER;
    return sheet_read(again, narrow_orders, records, error);
}

bool records_moment(Records *records, size_t field, Millis *moment, GError **error)
{
    Sheet *sheet = records->sheet;
    const char *text = sheet_text(sheet, field);
    if (!date_orders(text)) {
        bool is_like_date = strchr(text, '/') || count_of(text, '-') > 1 || count_of(text, '.') > 1;
        return is_like_date ? sheet_fail(sheet, field, error,
                                         "'%.40s' is not a date such as 2030-01-31 09:00:00", text)
                            : records_span(records, field, moment, error);
    }
    records->has_dates = true;
    int count = date_read(text, records->orders, records->zone, moment);
    if (!records->orders && !count)
        return learn_orders(records, error) && records_moment(records, field, moment, error);
    if (count > 1)
        return sheet_fail(sheet, field, error,
                          "'%.40s' can be read as more than one day, and no other date settles "
                          "which; add --date-order dmy (day first), mdy or ymd",
                          text);
    return count ||
           sheet_fail(sheet, field, error, "'%.40s' is no date in the order of --date-order", text);
}

bool records_have_dates(const Records *records)
{
    return records->has_dates;
}
