/* pytest reports each case. CTest reports each program, whose cases are in cmocka's output. A
 * program that failed vouches for none of them: it may have crashed before one, or leaked. */
#include "requirements/results.h"

#include <string.h>

#include "input/file.h"

enum {
    MOST_MIB = 256
};

struct Results {
    /* By "tests.test_a::test_b[c]", "PROGRAM::CASE", or the part before "::". */
    GHashTable *outcomes;
};

typedef struct TestCase TestCase;
typedef void (*Recorder)(Results *results, const TestCase *test);

/* The <testcase> that is being read. */
struct TestCase {
    Results *results;
    Recorder record;
    GString *class_name;
    GString *name;
    GString *output;
    TestOutcome outcome;
};

static TestOutcome look_up(const Results *results, const char *key)
{
    void *outcome = NULL;
    return g_hash_table_lookup_extended(results->outcomes, key, NULL, &outcome)
               ? (TestOutcome)GPOINTER_TO_INT(outcome)
               : TEST_MISSING;
}

/* Takes the key. */
static void record(Results *results, char *key, TestOutcome outcome)
{
    TestOutcome earlier = look_up(results, key);
    if (earlier != TEST_MISSING)
        outcome = MAX(earlier, outcome);
    g_hash_table_insert(results->outcomes, key, GINT_TO_POINTER(outcome));
}

/* A file that failed to load, or was skipped whole, is reported with no class. */
static void record_pytest(Results *results, const TestCase *test)
{
    const char *class_name = test->class_name->str;
    const char *name = test->name->str;
    if (!*class_name) {
        record(results, g_strdup(name), MAX(test->outcome, TEST_SKIPPED));
        return;
    }
    record(results, g_strdup_printf("%s::%s", class_name, name), test->outcome);
    record(results, g_strdup_printf("%s::%.*s", class_name, (int)strcspn(name, "["), name),
           test->outcome);
}

static void record_ctest(Results *results, const TestCase *test)
{
    if (test->outcome != TEST_PASSED) {
        record(results, g_strdup(test->name->str), test->outcome);
        return;
    }
    g_autoptr(GRegex) verdicts =
        g_regex_new("\\[ +(OK|SKIPPED|FAILED) +\\] (\\S+)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(verdicts, test->output->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        TestOutcome other = g_str_equal(parts[1], "SKIPPED") ? TEST_SKIPPED : TEST_FAILED;
        record(results, g_strdup_printf("%s::%s", test->name->str, parts[2]),
               g_str_equal(parts[1], "OK") ? TEST_PASSED : other);
    }
}

static const char *attribute(const char **names, const char **values, const char *wanted)
{
    for (; *names; names++, values++)
        if (g_str_equal(*names, wanted))
            return *values;
    return "";
}

static void on_start(GMarkupParseContext *parser G_GNUC_UNUSED, const char *element,
                     const char **names, const char **values, void *context,
                     GError **error G_GNUC_UNUSED)
{
    TestCase *test = context;
    if (g_str_equal(element, "testcase")) {
        g_string_assign(test->class_name, attribute(names, values, "classname"));
        g_string_assign(test->name, attribute(names, values, "name"));
        g_string_truncate(test->output, 0);
        bool is_disabled = g_str_equal(attribute(names, values, "status"), "disabled");
        test->outcome = is_disabled ? TEST_SKIPPED : TEST_PASSED;
    } else if (g_str_equal(element, "failure") || g_str_equal(element, "error") ||
               g_str_equal(attribute(names, values, "type"), "pytest.xfail")) {
        test->outcome = TEST_FAILED;
    } else if (g_str_equal(element, "skipped")) {
        test->outcome = MAX(test->outcome, TEST_SKIPPED);
    }
}

static void on_end(GMarkupParseContext *parser G_GNUC_UNUSED, const char *element, void *context,
                   GError **error G_GNUC_UNUSED)
{
    TestCase *test = context;
    if (g_str_equal(element, "testcase"))
        test->record(test->results, test);
}

static void on_text(GMarkupParseContext *parser G_GNUC_UNUSED, const char *text, gsize length,
                    void *context, GError **error G_GNUC_UNUSED)
{
    g_string_append_len(((TestCase *)context)->output, text, (gssize)length);
}

static bool read_report(Results *results, const char *folder, const char *name, Recorder recorder,
                        GError **error)
{
    static const GMarkupParser CALLBACKS = {on_start, on_end, on_text};
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "%s is missing; run the whole of 'make test'", path);
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    if (!text)
        return false;
    g_autoptr(GString) class_name = g_string_new(NULL);
    g_autoptr(GString) test_name = g_string_new(NULL);
    g_autoptr(GString) output = g_string_new(NULL);
    TestCase test = {results, recorder, class_name, test_name, output};
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&CALLBACKS, G_MARKUP_TREAT_CDATA_AS_TEXT, &test, NULL);
    g_autoptr(GError) cause = NULL;
    return (g_markup_parse_context_parse(parser, text, -1, &cause) &&
            g_markup_parse_context_end_parse(parser, &cause)) ||
           error_set(error, ERROR_INPUT,
                     "%s is not a whole JUnit report (%s); run 'make test' again", path,
                     cause->message);
}

Results *results_read(const char *folder, GError **error)
{
    g_autoptr(Results) results = g_new(Results, 1);
    results->outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool complete = read_report(results, folder, "pytest.xml", record_pytest, error) &&
                    read_report(results, folder, "ctest.xml", record_ctest, error);
    return complete ? g_steal_pointer(&results) : NULL;
}

void results_destroy(Results *results)
{
    if (!results)
        return;
    g_hash_table_unref(results->outcomes);
    g_free(results);
}

/* pytest reports "tests/a.py::Class::b[c]" as the class "tests.a.Class" and the name "b[c]". */
TestOutcome results_outcome(const Results *results, const char *test)
{
    size_t cases_at = strcspn(test, "[");
    g_autofree char *path = g_strdelimit(g_strndup(test, cases_at), "/", '.');
    g_auto(GStrv) parts = g_strsplit(path, "::", -1);
    if (!parts[0])
        return TEST_MISSING;
    if (g_str_has_suffix(parts[0], ".py"))
        *strrchr(parts[0], '.') = '\0';
    g_autoptr(GString) key = g_string_new(parts[0]);
    for (char **part = parts + 1; *part; part++)
        g_string_append_printf(key, "%s%s", part[1] ? "." : "::", *part);
    TestOutcome outcome = look_up(results, g_string_append(key, test + cases_at)->str);
    return outcome == TEST_MISSING ? look_up(results, parts[0]) : outcome;
}
