/* gpuaas requirements check, copy and prd: working on a folder of requirements. */
#include <limits.h>

#include "cli/print.h"
#include "cli/requirements.h"
#include "cli/result.h"
#include "requirements/folder.h"
#include "requirements/prd.h"
#include "requirements/proofs.h"

/* If the requirements can't be read, every rating of one would be reported too. */
static void check_the_rest(Comparison *comparison, const RequirementsOptions *options,
                           Problems *problems)
{
    if (problems->errors->len)
        return;
    comparison_read_technologies(comparison, options->from, options->arguments, problems);
    g_ptr_array_unref(proofs_read(options->from, comparison->contract, problems));
    g_autoptr(GString) document = g_string_new(NULL);
    if (folder_has(options->from, PRD_TEMPLATE))
        prd_add(document, options->from, comparison, problems);
}

static guint say_each(const char *prefix, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        command_say("%s%s", prefix, (const char *)lines->pdata[i]);
    return lines->len;
}

static int check(const RequirementsOptions *options)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Comparison) comparison = comparison_create(options->from, problems);
    check_the_rest(comparison, options, problems);
    say_each("warning: ", problems->warnings);
    guint count = say_each("", problems->errors);
    count += say_each("", problems->flaws);
    if (count) {
        command_say("%u %s", count, count == 1 ? "problem" : "problems");
        return EXIT_USAGE;
    }
    print_line("No problems. Requirements: %u. Categories: %u. Technologies: %u.",
               comparison->requirements->len, comparison->contract->categories->len,
               comparison->technologies->len);
    return EXIT_DONE;
}

const Subcommand requirements_check = {
    "check",
    "Find faults in the requirements and the ratings",
    "[SHEET.csv...]",
    "It finds duplicate numbers, empty fields, a keyword that disagrees with its sentence, wording "
    "that can't be tested, and ratings with no evidence."
    "\n\nExample:\n"
    "  gpuaas requirements check --from ours",
    .most_arguments = UINT_MAX,
    .takes = TAKES_FROM,
    .run = check};

static int copy(const RequirementsOptions *options)
{
    const char *destination = options->arguments->pdata[0];
    g_autoptr(GError) error = NULL;
    if (!folder_copy_built_in(destination, &error))
        return command_fail(error);
    print_line("Copied the requirements to %s. Edit them, and pass that folder as --from.",
               destination);
    return EXIT_DONE;
}

const Subcommand requirements_copy = {
    "copy",
    "Copy the built-in requirements to a new folder, to edit them",
    "DIR",
    "Example:\n  gpuaas requirements copy ours\n  gpuaas requirements check --from ours",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = copy};

static int prd(const RequirementsOptions *options)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Comparison) comparison = comparison_create(options->from, problems);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!problems->errors->len) {
        comparison_read_technologies(comparison, options->from, options->arguments, problems);
        prd_add(out, options->from, comparison, problems);
    }
    return requirements_say_problems(problems) ? result_write(options->output, out) : EXIT_USAGE;
}

const Subcommand requirements_prd = {"prd",
                                     "Write the requirements document, in Markdown",
                                     "[SHEET.csv...]",
                                     "Each filled sheet adds a technology to its status table.\n\n"
                                     "Example:\n  gpuaas requirements prd --output PRD.md",
                                     .most_arguments = UINT_MAX,
                                     .takes = TAKES_FROM | TAKES_OUTPUT,
                                     .formats = 1U << FORMAT_MARKDOWN,
                                     .run = prd};
