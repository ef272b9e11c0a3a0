/* Something that each user earns at a steady pace, and can save up to a point. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t us_to_earn_one;
    int64_t most_saved;
    GHashTable *paid_until; /* by user; made when it is first needed */
} Allowance;

void allowance_clear(Allowance *allowance);

/* Negative after an overdraft. */
int64_t allowance_left(const Allowance *allowance, const char *user);
void allowance_charge(Allowance *allowance, const char *user, int64_t amount);
