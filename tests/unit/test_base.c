#include "unit.h"

#include <string.h>

#include "base/quantity.h"
#include "base/text.h"

TEST(durations_are_read_exactly)
{
    const struct {
        const char *text;
        Millis expected;
    } cases[] = {{"90", 90000},       {"0.5", 500},      {"10m", 600000},   {"1h30m", 5400000},
                 {"1h 30m", 5400000}, {"1.5h", 5400000}, {"2d", 172800000}, {"0", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Millis duration = -1;
        assert_true(quantity_parse_duration(cases[i].text, &duration, NULL));
        assert_int_equal(duration, cases[i].expected);
    }
}

TEST(doubtful_durations_are_refused)
{
    const char *cases[] = {
        "", "h", "-5", "1h30", "5m1h", "1m1m", "10x", "1e3", "9999999999999999d"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Millis duration;
        assert_false(quantity_parse_duration(cases[i], &duration, NULL));
    }
}

TEST(numbers_keep_their_bounds)
{
    int64_t value;
    assert_true(quantity_parse_milli("0.46", 8, &value, NULL));
    assert_int_equal(value, 460);
    assert_true(quantity_parse_integer("-10", -10, 10, &value, NULL));
    assert_int_equal(value, -10);
    assert_false(quantity_parse_integer("1.5", 0, 10, &value, NULL));
    assert_false(quantity_parse_milli("0.0001", 8, &value, NULL));
    assert_false(quantity_parse_milli("-1", 8, &value, NULL));
    g_autoptr(GError) error = NULL;
    assert_false(quantity_parse_milli("100000000000000000000000", 8, &value, &error));
    assert_non_null(strstr(error->message, "from 0 to 8"));
}

TEST(memory_is_read_in_binary_units)
{
    int64_t mib;
    assert_true(quantity_parse_memory("40G", &mib, NULL));
    assert_int_equal(mib, 40960);
    assert_true(quantity_parse_memory("1.5 GiB", &mib, NULL));
    assert_int_equal(mib, 1536);
    assert_true(quantity_parse_memory("81559", &mib, NULL));
    assert_int_equal(mib, 81559);
    assert_false(quantity_parse_memory("40T", &mib, NULL));
    assert_false(quantity_parse_memory("G", &mib, NULL));
}

TEST(quantities_print_briefly)
{
    assert_string_equal(quantity_milli(460).text, "0.46");
    assert_string_equal(quantity_milli(10000).text, "10");
    assert_string_equal(quantity_milli(0).text, "0");
    assert_string_equal(quantity_duration(250).text, "0.25s");
    assert_string_equal(quantity_duration(5405000).text, "1h30m");
    assert_string_equal(quantity_duration(HOUR_MS + 5000).text, "1h");
    assert_string_equal(quantity_duration(NEVER).text, "never");
}

TEST(printable_text_cannot_steer_a_terminal)
{
    g_autofree char *text = text_printable("é\x1b[2J\n\xff\xc2\x9b");
    assert_string_equal(text, "é\\x1b[2J\\n\\xff\\u009b");
}

TEST(misspellings_find_the_nearest_word)
{
    const char *keys[] = {"guarantee", "limit", "weight", NULL};
    assert_string_equal(text_nearest("gaurantee", keys), "guarantee");
    assert_string_equal(text_nearest("LIMITS", keys), "limit");
    g_autofree char *suggestion = text_suggest("colour", keys);
    assert_string_equal(suggestion, "choose from guarantee, limit, weight");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_read_exactly),
        cmocka_unit_test(doubtful_durations_are_refused),
        cmocka_unit_test(numbers_keep_their_bounds),
        cmocka_unit_test(memory_is_read_in_binary_units),
        cmocka_unit_test(quantities_print_briefly),
        cmocka_unit_test(printable_text_cannot_steer_a_terminal),
        cmocka_unit_test(misspellings_find_the_nearest_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
