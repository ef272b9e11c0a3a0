#include "service/allowance.h"

void allowance_clear(Allowance *allowance)
{
    g_clear_pointer(&allowance->paid_until, g_hash_table_unref);
}

/* How long until the user's savings are whole again. */
static int64_t debt_us(const Allowance *allowance, const char *user)
{
    const int64_t *until =
        allowance->paid_until ? g_hash_table_lookup(allowance->paid_until, user) : NULL;
    return until ? MAX(*until - g_get_monotonic_time(), 0) : 0;
}

int64_t allowance_left(const Allowance *allowance, const char *user)
{
    int64_t pace = allowance->us_to_earn_one;
    return allowance->most_saved - (debt_us(allowance, user) + pace - 1) / pace;
}

static gboolean is_paid_off(void *user G_GNUC_UNUSED, void *until, void *now)
{
    return *(int64_t *)until <= *(int64_t *)now;
}

void allowance_charge(Allowance *allowance, const char *user, int64_t amount)
{
    int64_t now = g_get_monotonic_time();
    int64_t until = now + debt_us(allowance, user) + amount * allowance->us_to_earn_one;
    if (!allowance->paid_until)
        allowance->paid_until = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (g_hash_table_insert(allowance->paid_until, g_strdup(user), g_memdup2(&until, sizeof until)))
        g_hash_table_foreach_remove(allowance->paid_until, is_paid_off, &now);
}
