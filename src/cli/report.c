#include "cli/report.h"

#include <string.h>
#include <unistd.h>

#include "base/guess.h"
#include "cli/command.h"
#include "cli/result.h"
#include "cli/table.h"
#include "export/csv.h"
#include "export/xlsx.h"

static const char *const FORMAT_NAMES[] = {"table", "csv", "json", "xlsx", NULL};

Report report_create(const struct argp_option *options)
{
    return (Report){options, g_string_new(NULL)};
}

void report_clear(Report *report)
{
    g_string_free(report->query, TRUE);
}

static bool choose_format(Report *report, const char *name)
{
    for (size_t i = 0; FORMAT_NAMES[i]; i++)
        if (g_ascii_strcasecmp(name, FORMAT_NAMES[i]) == 0) {
            report->format = (ReportFormat)i;
            report->has_format = true;
            return true;
        }
    return false;
}

static void settle_output(Report *report, const struct argp_state *state)
{
    const char *ending = report->path ? strrchr(report->path, '.') : NULL;
    if (!report->has_format && ending)
        choose_format(report, ending + 1);
    if (report->path && report->format == REPORT_TABLE)
        argp_error(state, "a file can be csv, json or xlsx; end its name so, or add --format");
    if (!report->path && report->format == REPORT_XLSX && isatty(STDOUT_FILENO))
        argp_error(state, "a workbook needs a file; add --output FILE.xlsx");
}

static error_t add_parameter(Report *report, int key, const char *value,
                             const struct argp_state *state)
{
    const struct argp_option *option = report->options;
    while (option->name && option->key != key)
        option++;
    if (!option->name || key < REPORT_KEY_QUERY)
        return ARGP_ERR_UNKNOWN;
    g_autofree char *so_far = g_strconcat("&", report->query->str, NULL);
    g_autofree char *start = g_strconcat("&", option->name, "=", NULL);
    if (strstr(so_far, start))
        argp_error(state, "--%s is given twice", option->name);
    g_autofree char *escaped = g_uri_escape_string(value, NULL, FALSE);
    g_string_append_printf(report->query, "%s=%s&", option->name, escaped);
    return 0;
}

error_t report_parse_option(int key, char *value, struct argp_state *state)
{
    Report *report = state->input;
    switch (key) {
    case REPORT_KEY_FORMAT:
    case REPORT_KEY_JSON:
        if (!choose_format(report, value ? value : "json"))
            argp_error(state, "--format: choose from table, csv, json and xlsx%s",
                       guess_at(value, FORMAT_NAMES).text);
        return 0;
    case 'o':
        report->path = value;
        return 0;
    case ARGP_KEY_END:
        settle_output(report, state);
        return 0;
    default:
        return add_parameter(report, key, value, state);
    }
}

static void print_table(const Grid *grid)
{
    size_t width = grid_column_count(grid);
    g_auto(GStrv) headings = g_new0(char *, width + 1);
    for (size_t i = 0; i < width; i++) {
        g_autofree char *upper = g_ascii_strup(grid_column(grid, i)->heading, -1);
        headings[i] = g_strconcat(grid_column(grid, i)->is_number ? ">" : "", upper, NULL);
    }
    g_autoptr(Table) table = table_create((const char *const *)headings);
    for (size_t row = 1; row < grid_row_count(grid); row++)
        for (size_t i = 0; i < width; i++)
            table_add(table, "%s", *grid_cell(grid, row, i) ? grid_cell(grid, row, i) : "-");
    table_print(table);
}

int report_write_grid(const Report *report, const Grid *grid)
{
    if (report->format == REPORT_TABLE) {
        print_table(grid);
        return EXIT_DONE;
    }
    g_autoptr(GString) content = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (report->format == REPORT_CSV)
        csv_add_grid(content, grid);
    else if (!xlsx_add_grids(content, (const Grid *[]){grid, NULL}, &error))
        return command_fail(error);
    return result_write(report->path, content);
}

int report_write_json(const Report *report, const json_t *value)
{
    g_autoptr(GString) content = g_string_new(NULL);
    result_add_json(content, value);
    return result_write(report->path, content);
}

void report_add_cell(Grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    grid_add(grid, text);
}
