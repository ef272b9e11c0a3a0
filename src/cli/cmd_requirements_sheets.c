/* gpuaas requirements sheet, import and reviews: blank sheets go out, and filled ones come back. */
#include <limits.h>

#include "cli/requirements.h"
#include "cli/requirements_terminal.h"
#include "cli/result.h"
#include "export/csv.h"
#include "export/markup.h"
#include "export/xlsx.h"
#include "requirements/conformance.h"
#include "requirements/evaluation.h"
#include "requirements/technology_file.h"

enum {
    EVALUATOR,
    REVIEWER
};

static const Word ROLES[] = {{"evaluator", "evaluator", "evaluation"},
                             {"reviewer", "reviewer", "review"}};

/* CSV has room for only one table. */
static bool add_workbook(GString *out, Format format, const Grid *first, const Grid *second,
                         GError **error)
{
    if (format == FORMAT_XLSX)
        return xlsx_add_grids(out, (const Grid *[]){first, second, NULL}, error);
    csv_add_grid(out, first);
    return true;
}

static int sheet(const RequirementsOptions *options)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Comparison) comparison = comparison_create(options->from, problems);
    if (!requirements_say_problems(problems))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    int role = word_parse(ROLES, G_N_ELEMENTS(ROLES), options->arguments->pdata[0], &error);
    if (role < 0 || !filter_apply(comparison, options->filters, &error))
        return command_fail(error);
    g_autoptr(Grid) blank = role == EVALUATOR ? evaluation_create_blank(comparison->requirements)
                                              : review_create_blank(comparison->requirements);
    g_autoptr(Grid) help = role == EVALUATOR ? evaluation_create_help() : review_create_help();
    g_autoptr(GString) out = g_string_new(NULL);
    if (!add_workbook(out, options->format, blank, help, &error))
        return command_fail(error);
    return result_write_new(options->output, out, options->force);
}

const Subcommand requirements_sheet = {
    "sheet",
    "Write a blank sheet for an evaluator or a reviewer",
    "evaluator|reviewer",
    "An evaluator rates one technology; pass that sheet, saved as CSV, to 'compare' or 'import'. A "
    "reviewer agrees, objects or comments; pass those sheets to 'reviews'.\n\n"
    "Example:\n  gpuaas requirements sheet evaluator --output ours.xlsx",
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = TAKES_FROM | TAKES_OUTPUT | TAKES_FORCE | TAKES_ROW_FILTERS,
    .formats = 1U << FORMAT_CSV | 1U << FORMAT_XLSX,
    .run = sheet};

static int save(const Technology *technology, const Contract *contract,
                const RequirementsOptions *options)
{
    g_autofree char *name = technology_file_name(technology->name);
    g_autofree char *own_name = technology_file_name(OWN_TECHNOLOGY);
    if (g_str_equal(name, own_name)) {
        command_say("the column of " OWN_TECHNOLOGY " is derived from its tests; give your rating "
                    "of it another name under 'Technology'");
        return EXIT_USAGE;
    }
    g_autofree char *path =
        options->output ? g_strdup(options->output) : g_build_filename(options->from, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777); /* if it fails, so does the writing, which says why */
    g_autoptr(GString) out = g_string_new(NULL);
    technology_file_add(out, technology, contract);
    int status = result_write_new(path, out, options->force);
    if (status == EXIT_DONE)
        command_say("saved %s as %s", technology->name, path);
    return status;
}

static int import(const RequirementsOptions *options)
{
    if (!options->from && !options->output) {
        command_say(
            "say where to save it: --from DIR, a folder from 'gpuaas requirements copy', or "
            "--output FILE.yaml");
        return EXIT_USAGE;
    }
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Contract) contract = contract_read(options->from, problems);
    g_autoptr(Technology) technology =
        problems->errors->len ? NULL
                              : evaluation_read(options->arguments->pdata[0], contract, problems);
    return requirements_say_problems(problems) && technology ? save(technology, contract, options)
                                                             : EXIT_USAGE;
}

const Subcommand requirements_import = {
    "import",
    "Save an evaluator's filled sheet as a technology file",
    "SHEET.csv",
    "It goes into DIR/technologies/, or to the --output file.\n\n"
    "Example:\n  gpuaas requirements import filled.csv --from ours",
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = TAKES_FROM | TAKES_OUTPUT | TAKES_FORCE,
    .run = import};

static bool add_review(GString *out, Format format, const Review *review, GError **error)
{
    g_autoptr(Grid) points = review_points_grid(review);
    g_autoptr(Grid) reviewers = review_reviewers_grid(review);
    if (format == FORMAT_TERMINAL) {
        terminal_add_review(out, review);
    } else if (format == FORMAT_JSON) {
        g_autoptr(json_t) json = review_json(review);
        result_add_json(out, json);
    } else if (format == FORMAT_MARKDOWN) {
        markdown_add_grid(g_string_append(out, "# Open points\n\n"), points);
        markdown_add_grid(g_string_append(out, "## Reviewers\n\n"), reviewers);
    } else {
        return add_workbook(out, format, points, reviewers, error);
    }
    return true;
}

static int reviews(const RequirementsOptions *options)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Contract) contract = contract_read(options->from, problems);
    g_autoptr(Review) review =
        problems->errors->len ? NULL : review_read(options->arguments, contract, problems);
    if (!requirements_say_problems(problems))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!add_review(out, options->format, review, &error))
        return command_fail(error);
    return result_write(options->output, out);
}

const Subcommand requirements_reviews = {
    "reviews",
    "Merge reviewers' filled sheets into one list of open points",
    "SHEET.csv...",
    "Example:\n  gpuaas requirements reviews reviews/*.csv --output open-points.xlsx",
    .least_arguments = 1,
    .most_arguments = UINT_MAX,
    .takes = TAKES_FROM | TAKES_OUTPUT,
    .formats = (1U << FORMAT_COUNT) - 1 - (1U << FORMAT_HTML),
    .run = reviews};
