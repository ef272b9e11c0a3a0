/* Each file of the requirements tool: a category, proofs, a technology, the two sheets, and JUnit
 * reports. */
#include "fuzz/fuzz.h"
#include "requirements/evaluation.h"
#include "requirements/proofs.h"
#include "requirements/results.h"
#include "requirements/review.h"
#include "requirements/technology_file.h"

static const Contract *built_in_contract(void)
{
    static Contract *contract;
    if (!contract) {
        g_autoptr(Problems) problems = problems_create();
        contract = contract_read(NULL, problems);
    }
    return contract;
}

/* What was read without an error can be kept, and read again. */
static void check_kept(const Technology *technology)
{
    g_autoptr(GString) text = g_string_new(NULL);
    technology_file_add(text, technology, built_in_contract());
    GError *error = NULL;
    g_autoptr(Document) document = document_parse("kept.yaml", text->str, &error);
    g_assert_no_error(error);
}

static void try_technology(const char *path)
{
    g_autoptr(Document) document = document_read(path, NULL);
    if (!document)
        return;
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Technology) technology =
        technology_file_parse(document, built_in_contract(), problems);
    if (!problems->errors->len)
        check_kept(technology);
}

static void try_sheets(const char *path)
{
    g_autoptr(Problems) problems = problems_create();
    g_autoptr(Technology) technology = evaluation_read(path, built_in_contract(), problems);
    g_assert(technology || problems->errors->len);
    if (technology)
        check_kept(technology);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)path);
    g_autoptr(Review) review = review_read(paths, built_in_contract(), problems);
    json_decref(review_json(review));
}

static void try_results(const char *bytes, size_t size)
{
    fuzz_file("pytest.xml", bytes, size);
    fuzz_file("ctest.xml", bytes, size);
    GError *error = NULL;
    g_autoptr(Results) results = results_read(fuzz_folder(), &error);
    if (fuzz_check(results, &error))
        results_outcome(results, "tests/test_a.py::test_b[c]");
}

void fuzz_target(const char *bytes, size_t size)
{
    g_autoptr(Problems) problems = problems_create();
    const char *path = fuzz_file("categories/one.yaml", bytes, size);
    contract_destroy(contract_read(fuzz_folder(), problems));
    fuzz_file("proofs/one.yaml", bytes, size);
    g_ptr_array_unref(proofs_read(fuzz_folder(), built_in_contract(), problems));
    try_technology(path);
    try_sheets(path);
    try_results(bytes, size);
}
