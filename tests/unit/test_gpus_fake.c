/* The list behind --fake-gpus. */
#include <string.h>

#include "local/gpus.h"
#include "unit.h"

TEST(groups_are_numbered_in_order)
{
    g_autoptr(GArray) gpus = gpus_fake("2xH100, 1 X NVIDIA RTX A6000", NULL);
    const char *models[] = {"H100", "H100", "NVIDIA RTX A6000"};
    const char *uuids[] = {"FAKE-GPU-0", "FAKE-GPU-1", "FAKE-GPU-2"};
    assert_int_equal(gpus->len, 3);
    for (int i = 0; i < 3; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        assert_int_equal(gpu->index, i);
        assert_string_equal(gpu->model, models[i]);
        assert_string_equal(gpu->uuid, uuids[i]);
        assert_null(gpu->fault);
    }
}

TEST(memory_comes_from_the_name_or_the_model)
{
    g_autoptr(GArray) gpus =
        gpus_fake("1xh100,1xA100-SXM4-40GB,1xOwn 12g,1xA10G,1xOwn 0GB,1xMIG 1g.10gb", NULL);
    const int64_t gib[] = {80, 40, 12, 0, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(gib); i++)
        assert_int_equal(g_array_index(gpus, Gpu, i).memory_mib, gib[i] * 1024);
}

TEST(the_most_is_allowed)
{
    g_autoptr(GArray) gpus = gpus_fake("1000xT4,24xL4", NULL);
    assert_int_equal(gpus->len, 1024);
}

static void assert_refused(const char *list, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(gpus_fake(list, &error));
    assert_int_equal(error_code(error), ERROR_INPUT);
    if (!strstr(error->message, cause) || !strstr(error->message, "4xH100,4xA100"))
        fail_msg("'%s' gave: %s", list, error->message);
}

TEST(bad_lists_are_refused_with_the_cause_and_an_example)
{
    assert_refused("", "expected a count");
    assert_refused("8", "expected a count");
    assert_refused("RTX4090", "expected a count");
    assert_refused("-1xT4", "expected a count");
    assert_refused("4xT4,", "expected a count");
    assert_refused("4xT4,2x", "'2x': the model is missing");
    assert_refused("0xT4", "1 to 1024");
    assert_refused("1.5xT4", "whole number");
    assert_refused("1000000000000xT4", "1 to 1024");
    assert_refused("1000xT4,25xL4", "more than 1024");
    assert_refused("1xT4|L4", "plain text");
    assert_refused("1xT4\033[2J", "plain text");
    assert_refused("1x\xff", "plain text");
    g_autofree char *long_name = g_strdup_printf("1x%096d", 0);
    assert_refused(long_name, "at most 95");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_are_numbered_in_order),
        cmocka_unit_test(memory_comes_from_the_name_or_the_model),
        cmocka_unit_test(the_most_is_allowed),
        cmocka_unit_test(bad_lists_are_refused_with_the_cause_and_an_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
