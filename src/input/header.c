/* The header is whichever of the first lines, split at whichever delimiter, names the most
 * columns. That passes over a title with no guess at what a title looks like. */
#include "input/header.h"

#include <string.h>

#include "base/text.h"
#include "input/file.h"
#include "input/rows.h"

enum {
    LINES_SEARCHED = 50,
    LONGEST_HEADER = 64 * 1024,
};

static const char DELIMITERS[] = ",;\t|";

typedef struct {
    const char *path;
    const SheetColumn *columns;
    const char **names; /* of the columns; ends with NULL */
} Schema;

char *header_spell(const char *heading)
{
    return g_strdelimit(g_ascii_strdown(heading, -1), " -", '_');
}

/* One line's cells, spelt as column names are. */
static GStrv split_headings(const char *line, char delimiter)
{
    g_autofree char *text = g_strndup(line, strcspn(line, "\n") + 1);
    g_autoptr(Rows) rows = rows_create(text, 1, delimiter);
    bool is_row = strlen(text) <= LONGEST_HEADER && rows_next(rows) == ROWS_READ;
    size_t count = is_row ? rows_cell_count(rows) : 0;
    GStrv headings = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        headings[i] = header_spell(rows_cell(rows, i));
    return headings;
}

static size_t find_column(const Schema *schema, const char *heading)
{
    for (size_t i = 0; heading && schema->names[i]; i++)
        if (g_str_equal(schema->names[i], heading))
            return i;
    return NO_CELL;
}

GStrv header_locate(const char *text, const char *const *names, Header *header)
{
    size_t most = 0;
    for (int line = 1; *text && line <= LINES_SEARCHED; line++, text = strchr(text, '\n') + 1) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            g_auto(GStrv) headings = split_headings(text, *delimiter);
            size_t named = 0;
            for (const char *const *name = names; *name; name++)
                named += g_strv_contains((const char *const *)headings, *name);
            if (named > most) {
                most = named;
                *header = (Header){.start = text, .line = line, .delimiter = *delimiter};
            }
        }
    }
    return most ? split_headings(header->start, header->delimiter) : NULL;
}

static size_t count_filled(GStrv cells, bool *has_number)
{
    size_t count = 0;
    for (; *cells; cells++) {
        count += **cells != '\0';
        *has_number |= g_ascii_isdigit(**cells);
    }
    return count;
}

void header_warn_of_rows_above(const char *path, const char *text, const Header *header,
                               GPtrArray *warnings)
{
    g_auto(GStrv) headings = split_headings(header->start, header->delimiter);
    size_t width = count_filled(headings, &(bool){false});
    for (int line = 1; text < header->start; line++, text = strchr(text, '\n') + 1) {
        g_auto(GStrv) cells = split_headings(text, header->delimiter);
        bool has_number = false;
        size_t filled = count_filled(cells, &has_number);
        if (has_number && filled > MAX(width / 2, 2) && g_strv_length(cells) >= width) {
            g_ptr_array_add(
                warnings, g_strdup_printf("%s:%d: this looks like a row, but all above the header "
                                          "on line %d is ignored; if it is one, move the header up",
                                          path, line, header->line));
            return;
        }
    }
}

static bool assign_cells(const Schema *schema, GStrv headings, Header *header, GError **error)
{
    for (size_t column = 0; schema->names[column]; column++)
        header->cells[column] = NO_CELL;
    for (size_t cell = 0; headings[cell]; cell++) {
        if (*headings[cell])
            header->width = cell + 1;
        size_t column = find_column(schema, headings[cell]);
        if (column == NO_CELL)
            continue;
        if (header->cells[column] != NO_CELL)
            return file_fail(error, schema->path, header->line,
                             "there are two columns '%s'; keep one", headings[cell]);
        header->cells[column] = cell;
    }
    return true;
}

/* A heading that looks like a missing column is a mistake. Any other is the user's own. */
static bool check_unknown(const Schema *schema, GStrv headings, const Header *header,
                          GPtrArray *warnings, GError **error)
{
    for (; *headings; headings++) {
        if (!**headings || find_column(schema, *headings) != NO_CELL)
            continue;
        size_t meant = find_column(schema, text_nearest(*headings, schema->names));
        if (meant != NO_CELL && header->cells[meant] == NO_CELL)
            return file_fail(error, schema->path, header->line,
                             "unknown column '%.60s'; did you mean '%s'? If not, remove it",
                             *headings, schema->names[meant]);
        g_ptr_array_add(warnings, g_strdup_printf("%s:%d: ignoring the unknown column '%.60s'",
                                                  schema->path, header->line, *headings));
    }
    return true;
}

static bool fail_missing(const Schema *schema, int line, const char *what, GError **error)
{
    g_autoptr(GString) required = g_string_new(NULL);
    for (size_t i = 0; schema->names[i]; i++)
        if (schema->columns[i].required)
            g_string_append_printf(required, "%s%s", required->len ? "," : "", schema->names[i]);
    return file_fail(error, schema->path, line,
                     "there is no %s; the file needs a header with at least %s", what,
                     required->str);
}

static bool check_required(const Schema *schema, const Header *header, GError **error)
{
    for (size_t i = 0; schema->names[i]; i++) {
        if (schema->columns[i].required && header->cells[i] == NO_CELL) {
            g_autofree char *what = g_strdup_printf("column '%s'", schema->names[i]);
            return fail_missing(schema, header->line, what, error);
        }
    }
    return true;
}

Header *header_find(const char *path, const char *text, const SheetColumn *columns,
                    size_t column_count, GPtrArray *warnings, GError **error)
{
    g_autofree const char **names = g_new0(const char *, column_count + 1);
    for (size_t i = 0; i < column_count; i++)
        names[i] = columns[i].name;
    Schema schema = {path, columns, names};
    g_autofree Header *header = g_malloc0(sizeof(Header) + column_count * sizeof(size_t));
    g_auto(GStrv) headings = header_locate(text, names, header);
    if (!headings) {
        fail_missing(&schema, 1, "header", error);
        return NULL;
    }
    header_warn_of_rows_above(path, text, header, warnings);
    bool usable = assign_cells(&schema, headings, header, error) &&
                  check_unknown(&schema, headings, header, warnings, error) &&
                  check_required(&schema, header, error);
    return usable ? g_steal_pointer(&header) : NULL;
}
