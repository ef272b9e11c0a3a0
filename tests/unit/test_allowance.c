#include "unit.h"

#include "service/allowance.h"

TEST(each_user_spends_only_their_own)
{
    Allowance allowance = {.us_to_earn_one = G_TIME_SPAN_DAY, .most_saved = 5};
    allowance_charge(&allowance, "ana", 3);
    allowance_charge(&allowance, "raj", 1);
    allowance_charge(&allowance, "ana", 4);
    assert_int_equal(allowance_left(&allowance, "ana"), -2);
    assert_int_equal(allowance_left(&allowance, "raj"), 4);
    assert_int_equal(allowance_left(&allowance, "kim"), 5);
    allowance_clear(&allowance);
}

TEST(savings_come_back_up_to_the_most)
{
    Allowance allowance = {.us_to_earn_one = 1, .most_saved = 5};
    allowance_charge(&allowance, "ana", 100);
    g_usleep(1000);
    assert_int_equal(allowance_left(&allowance, "ana"), 5);
    allowance_clear(&allowance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_user_spends_only_their_own),
        cmocka_unit_test(savings_come_back_up_to_the_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
