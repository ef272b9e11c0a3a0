/* gpuaas requirements derive: our own column, from the results of the tests.
 *
 * A test that this machine skipped says nothing about the product. So unless --count-skips is
 * given, a row that would change through one is neither written nor held against the column. */
#include "cli/print.h"
#include "cli/requirements.h"
#include "cli/result.h"
#include "requirements/conformance.h"
#include "requirements/technology_file.h"

#define NOTICE "# Derived from the results of the tests by `make requirements`. Don't edit it.\n"

typedef struct {
    const RequirementsOptions *options;
    const Contract *contract;
    const GPtrArray *proofs;
    const Results *results;
} Derivation;

static guint say_missing_tests(const Derivation *derivation)
{
    guint count = 0;
    for (guint i = 0; i < derivation->proofs->len; i++) {
        const Proof *proof = derivation->proofs->pdata[i];
        if (results_outcome(derivation->results, proof->test) != TEST_MISSING)
            continue;
        command_say("%s: %s names %s, which is not in the results; correct the name, or run the "
                    "whole of 'make test'",
                    proof->place, proof->requirement->number, proof->test);
        count++;
    }
    return count;
}

/* What can't be read, as after a conflict in a merge, is unrated and so gets rewritten. */
static Technology *read_saved(const char *path, const Contract *contract)
{
    g_autoptr(Problems) ignored = problems_create();
    g_autoptr(Document) document = document_read(path, NULL);
    return document ? technology_file_parse(document, contract, ignored)
                    : technology_create("", "", "");
}

static bool is_same(Rating a, Rating b)
{
    return a.support == b.support && g_str_equal(a.note, b.note) && g_str_equal(a.source, b.source);
}

static void print_change(const Requirement *requirement, Rating before, Rating now, bool by_skip)
{
    g_autofree char *change =
        before.support == now.support
            ? g_strdup_printf("still %s, on other evidence", SUPPORTS[now.support].label)
            : g_strdup_printf("%s -> %s", SUPPORTS[before.support].label,
                              SUPPORTS[now.support].label);
    print_line("%s%s %s: %s. %s", by_skip ? "SKIPPED HERE: " : "", requirement->number,
               requirement->title, change, now.note);
}

/* Prints each row that differs. Those that skips explain get their saved rating back, and the
 * result is their number. */
static guint reconcile(const Derivation *derivation, Technology *derived, const Technology *saved)
{
    guint skipped = 0;
    for (guint i = 0; i < derivation->contract->requirements->len; i++) {
        const Requirement *requirement = derivation->contract->requirements->pdata[i];
        Rating before = technology_rating(saved, requirement);
        Rating now = technology_rating(derived, requirement);
        if (is_same(before, now))
            continue;
        bool by_skip =
            !derivation->options->count_skips &&
            conformance_worst(requirement, derivation->proofs, derivation->results) == TEST_SKIPPED;
        print_change(requirement, before, now, by_skip);
        if (by_skip)
            technology_rate(derived, requirement, before);
        skipped += by_skip;
    }
    fflush(stdout);
    return skipped;
}

static int check_saved(const char *path, const GString *expected, guint skipped)
{
    if (skipped)
        command_say("WARNING: this machine skipped tests, so it did NOT confirm the %u rows marked "
                    "SKIPPED HERE; in CI that is a failure",
                    skipped);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && g_str_equal(text, expected->str))
        return EXIT_DONE;
    command_say("%s is not what these results give; mend the tests that failed, or else run 'make "
                "requirements' and commit what it writes",
                path);
    return EXIT_FAILED;
}

static int settle(const Derivation *derivation)
{
    const RequirementsOptions *options = derivation->options;
    g_autofree char *name = technology_file_name(OWN_TECHNOLOGY);
    g_autofree char *path = g_build_filename(options->from, name, NULL);
    g_autoptr(Technology) saved = read_saved(path, derivation->contract);
    g_autoptr(Technology) derived = conformance_derive(derivation->contract, derivation->proofs,
                                                       derivation->results, GPUAAS_VERSION);
    guint skipped = reconcile(derivation, derived, saved);
    if (say_missing_tests(derivation))
        return EXIT_FAILED;
    g_autoptr(GString) out = g_string_new(NOTICE);
    technology_file_add(out, derived, derivation->contract);
    if (options->check)
        return check_saved(path, out, skipped);
    if (!skipped)
        return result_write(path, out);
    command_say("%s is left as it was, since skipped tests would decide the rows marked SKIPPED "
                "HERE; run the tests where they aren't skipped, or add --count-skips",
                path);
    return EXIT_FAILED;
}

static int derive(const RequirementsOptions *options)
{
    if (!options->from) {
        command_say("--from DIR is required: the requirements whose column is derived");
        return EXIT_USAGE;
    }
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Contract) contract = contract_read(options->from, problems);
    g_autoptr(GPtrArray) proofs = proofs_read(options->from, contract, problems);
    if (!requirements_say_problems(problems))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = results_read(options->arguments->pdata[0], &error);
    return results ? settle(&(Derivation){options, contract, proofs, results})
                   : command_fail(error);
}

const Subcommand requirements_derive = {
    "derive",
    "Derive the column of " OWN_TECHNOLOGY " from the results of its tests",
    "RESULTS",
    "RESULTS is a folder with pytest.xml and ctest.xml. It prints the rows that change, and writes "
    "DIR/technologies/" OWN_TECHNOLOGY ".yaml. 'make test' and 'make requirements' run it."
    "\n\nExample:\n"
    "  gpuaas requirements derive build/results --from requirements --check",
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = TAKES_FROM | TAKES_DERIVING,
    .run = derive};
