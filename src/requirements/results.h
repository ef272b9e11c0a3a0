/* What became of each test, from the JUnit reports of pytest and CTest. */
#pragma once

#include "base/error.h"

/* From best to worst: a test with several cases has the worst of theirs. */
typedef enum {
    TEST_PASSED,
    TEST_SKIPPED,
    TEST_FAILED,
    TEST_MISSING,
} TestOutcome;

typedef struct Results Results;

/* The folder must hold both pytest.xml and ctest.xml. */
Results *results_read(const char *folder, GError **error);
void results_destroy(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_destroy)

/* `test` is a pytest node id, which without "[...]" stands for all of its cases, or a cmocka
 * PROGRAM::CASE. */
TestOutcome results_outcome(const Results *results, const char *test);
