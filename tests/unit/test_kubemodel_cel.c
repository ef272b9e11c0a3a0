/* Selectors: what is refused, and their limits. test_kube_dra.py compares answers with Kubernetes.
 */
#include "kubemodel.h"

#include "kubemodel/device.h"

#define GPU "device.attributes['gpu.nvidia.com']"

/* "true", "false", or the error. The caller frees it. */
static char *answer(const char *text)
{
    g_autoptr(json_t) object = parse(
        "{'spec':{'driver':'gpu.nvidia.com','nodeName':'a','pool':{'name':'a'},'devices':[{"
        "'name':'g','attributes':{'index':{'int':3},'many':{'ints':[1]},'name':{'string':"
        "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'}},'capacity':{'memory':{'value':'1Gi'}}}]}}");
    Slice *slice = slice_read(object);
    g_autoptr(GError) error = NULL;
    g_autoptr(Cel) cel = cel_compile(text, &error);
    bool matches = cel && cel_matches(cel, &g_array_index(slice->devices, Device, 0).facts, &error);
    slice_destroy(slice);
    return g_strdup(error ? error->message : matches ? "true" : "false");
}

static void assert_answer(const char *text, const char *expected)
{
    g_autofree char *given = answer(text);
    if (!strstr(given, expected))
        fail_msg("%.80s gave %s", text, given);
}

TEST(what_is_outside_the_subset_is_named)
{
    const char *cases[][2] = {
        {GPU ".index % 2 == 1", "the operator % is not supported (at character 43)"},
        {GPU ".index > 1.5", "a number that is not an int"},
        {GPU ".index > 1u", "a number that is not an int"},
        {"9223372036854775808 > 0", "a number that is not an int"},
        {"[1].all(n, n > 0)", "all() is not supported"},
        {"int('1') == 1", "int() is not supported"},
        {"{'a': 1}.a == 1", "a map in braces"},
        {"sets.contains([1], [1])", "sets.contains is not supported"},
        {"device.allowMultipleAllocations", "device.allowMultipleAllocations is not supported"},
        {"'a'.matches(device.driver)", "not written out"},
        {"'a'.matches('(')", "can't be read"},
        {"'\\u0041' == 'A'", "the escape \\u"},
        {"'a'.size(1) == 1", "wrong number of arguments"},
        {"has(device)", "has() needs a field"},
        {"'é' é", "é is not expected (at character 5)"},
        {"'open", "no end"},
        {"true &&", "ends too early"},
        {"", "ends too early"},
        {GPU ".many == 1", "can't read, such as a list"},
        {"[1] == [1]", "== doesn't apply to a list and a list"},
        {"quantity('1Pi') == quantity('2Pi')", "below 1Pi"},
        {"device.driver", "gives a string, not a bool"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_answer(cases[i][0], cases[i][1]);
}

TEST(operators_bind_as_in_cel)
{
    assert_answer("true || false && false", "true");
    assert_answer("!true == false", "true");
    assert_answer("false ? false : true ? 1 < 2 : false", "true");
    assert_answer("'''it's''' == \"it's\" && r'\\n' != '\\n' && 1 in [0, 1,]", "true");
    assert_answer("cel.bind(device, 1, cel.bind(index, 2, device < index))", "true");
}

static void assert_repeated(const char *before, const char *after, int times, const char *expected)
{
    g_autoptr(GString) text = g_string_new("true");
    while (times--)
        g_string_append(g_string_prepend(text, before), after);
    assert_answer(text->str, expected);
}

TEST(length_and_nesting_are_limited)
{
    assert_repeated("(", ")", CEL_DEEPEST - 1, "true");
    assert_repeated("cel.bind(a,1,", ")", CEL_DEEPEST - 1, "true");
    const char *nestings[][2] = {{"(", ")"},  {"[", "]"},     {"!", ""},       {"", ".a"},
                                 {"", "[1]"}, {"", "==true"}, {"true?1:", ""}, {"size(", ")"}};
    for (size_t i = 0; i < G_N_ELEMENTS(nestings); i++)
        assert_repeated(nestings[i][0], nestings[i][1], 1000, "more than 32 deep");
    assert_repeated("false||", "", 1400, "true");
    assert_repeated("false||", "", 1500, "longer than 10240 bytes");
    assert_answer(GPU ".name.matches('^(a+)+$')", "takes too long");
    /* Each starting point alone is within the limit. */
    assert_answer("'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'.matches('(a|aa){1,10}$')",
                  "takes too long");
    assert_answer("'a'.matches('(*LIMIT_MATCH=999999999)a')", "can't be read");
    assert_answer("'a'.matches('a)|(b')", "can't be read");
    assert_answer("'xa.b'.matches(r'y|\\Qa.b')", "true");
}

/* The sanitizers judge this one. */
TEST(any_sequence_of_tokens_gets_an_answer)
{
    static const char *const tokens[] = {
        GPU,           ".index",    ".name",       ".?x",   "(",      ")",        "[",
        "]",           ",",         "==",          "<",     " in ",   "&&",       "!",
        "?",           ":",         "1",           "'1.0'", "'",      "\\",       "true",
        "has(",        "semver(",   "quantity(",   "size(", "device", ".major()", ".orValue(",
        ".compareTo(", ".matches(", "cel.bind(a,", "a"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int decided = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 7); left--;)
            g_string_append(text, tokens[g_rand_int_range(random, 0, G_N_ELEMENTS(tokens))]);
        g_autofree char *given = answer(text->str);
        decided += g_str_equal(given, "true") || g_str_equal(given, "false");
    }
    assert_true(decided > 100);
}

TEST(versions_are_ordered_as_semver_says)
{
    const char *rising[] = {"1.0.0-2",    "1.0.0-11",  "1.0.0-a", "1.0.0-a.1", "1.0.0-a.b",
                            "1.0.0-ab+x", "1.0.0+z.0", "1.9.0",   "1.10.0",    "2.0.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(rising); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(rising); j++) {
            CelValue a = {0}, b = {0};
            assert_true(cel_version(rising[i], &a) && cel_version(rising[j], &b));
            assert_int_equal(cel_compare(a, b), (i > j) - (i < j));
        }
    const char *wrong[] = {"", "1", "1.0", "v1.0.0", "01.0.0", "1.0.0-", "1.0.0-01", "1.0.0.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(cel_version(wrong[i], &(CelValue){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_outside_the_subset_is_named),
        cmocka_unit_test(operators_bind_as_in_cel),
        cmocka_unit_test(length_and_nesting_are_limited),
        cmocka_unit_test(any_sequence_of_tokens_gets_an_answer),
        cmocka_unit_test(versions_are_ordered_as_semver_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
