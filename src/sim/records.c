/* The cells of a row, in their units. */
#include "sim/records.h"

#include <math.h>
#include <string.h>

#include "base/quantity.h"
#include "input/number.h"

#define LONGEST_SPAN (365000 * DAY_MS)

enum {
    MIB = 1 << 20
};

Sheet *records_create_sheet(const Records *records, GPtrArray *warnings)
{
    return sheet_create(records->path, records->header, records->columns,
                        records->kind->field_count, warnings);
}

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
    g_autoptr(Sheet) again = records_create_sheet(records, said_already);
    records->orders = DATE_ANY_ORDER;
    return sheet_read(again, narrow_orders, records, error);
}

bool records_moment(Records *records, size_t field, Millis *moment, GError **error)
{
    Sheet *sheet = records->sheet;
    const char *text = sheet_text(sheet, field);
    if (!date_orders(text)) {
        bool is_like_date =
            strchr(text, '/') || count_in_line(text, '-') > 1 || count_in_line(text, '.') > 1;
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
