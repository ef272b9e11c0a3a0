/* gpuaas requirements compare: requirements against technologies, in any format. */
#include <limits.h>

#include "cli/requirements.h"
#include "cli/requirements_terminal.h"
#include "cli/result.h"
#include "requirements/report.h"

static bool add_report(GString *out, const Comparison *comparison,
                       const RequirementsOptions *options, GError **error)
{
    g_autoptr(json_t) json = NULL;
    switch (options->format) {
    case FORMAT_MARKDOWN:
        report_add_markdown(out, comparison);
        return true;
    case FORMAT_CSV:
        report_add_csv(out, comparison);
        return true;
    case FORMAT_HTML:
        report_add_html(out, comparison);
        return true;
    case FORMAT_XLSX:
        return report_add_xlsx(out, comparison, error);
    case FORMAT_JSON:
        json = report_json(comparison);
        result_add_json(out, json);
        return true;
    default:
        /* One row or one column is no matrix, and leaves room for the notes. */
        terminal_add_comparison(out, comparison,
                                options->notes || comparison->requirements->len == 1 ||
                                    comparison->technologies->len == 1);
        return true;
    }
}

static int compare(const RequirementsOptions *options)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Comparison) comparison = comparison_create(options->from, problems);
    if (!problems->errors->len)
        comparison_read_technologies(comparison, options->from, options->arguments, problems);
    if (!requirements_say_problems(problems))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!filter_apply(comparison, options->filters, &error) ||
        !add_report(out, comparison, options, &error))
        return command_fail(error);
    return result_write(options->output, out);
}

const Subcommand requirements_compare = {
    "compare",
    "Show which technology supports each requirement",
    "[SHEET.csv...]",
    "Each filled sheet, or technology file, adds a column. A filter may be repeated, or list "
    "several with commas.\n\n"
    "Examples:\n"
    "  gpuaas requirements compare --keyword must\n"
    "  gpuaas requirements compare --technology kueue --category ownership\n"
    "  gpuaas requirements compare ours.csv --output comparison.html",
    .most_arguments = UINT_MAX,
    .takes = TAKES_FROM | TAKES_OUTPUT | TAKES_ROW_FILTERS | TAKES_COMPARING,
    .formats = (1U << FORMAT_COUNT) - 1,
    .run = compare};
