/* What the user says of a file. */
#include <string.h>

#include "base/text.h"
#include "input/file.h"
#include "sim/records.h"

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

bool records_read_hints(Records *records, GError **error)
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

/* With the separator that gives the first row as many cells as the header has. */
char *records_add_header(const Records *records, const char *text, GError **error)
{
    const char *header = records->hints->header;
    if (!check_encoding("--header", header, error))
        return NULL;
    const char *row = text + strspn(text, "\n");
    for (const char *separator = "|\t;,"; *separator; separator++) {
        size_t count = count_in_line(row, *separator);
        bool trails = *separator == '|' && count && row[strcspn(row, "\n") - 1] == '|' &&
                      count == count_in_line(header, ',') + 1;
        if (count - trails == count_in_line(header, ',')) {
            g_autofree char *line = g_strdelimit(g_strdup(header), ",", *separator);
            return g_strconcat(line, trails ? "|\n" : "\n", text, NULL);
        }
    }
    file_fail(error, records->path, 1,
              "--header names %zu columns, and the first row has another number; name each, with "
              "commas between them",
              count_in_line(header, ',') + 1);
    return NULL;
}
