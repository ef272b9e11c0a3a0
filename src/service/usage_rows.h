/* The rows of a usage report while it is made. They are JSON, so that a Call can keep them from one
 * turn to the next. */
#pragma once

#include "base/json.h"
#include "ledger/usage.h"

/* What a row is about. What is NULL doesn't tell rows apart. */
typedef struct {
    const char *period;
    const char *team;
    const char *user;
    const char *model;
    const char *namespace;
} UsageKey;

/* `rows` is an object, at first empty. */
void usage_rows_add(json_t *rows, const UsageKey *key, const UsageShare *share);
/* One value of `rows`. The key borrows its strings. */
void usage_rows_read(const json_t *row, UsageKey *key, UsageShare *share);

/* As the API shows them, in order. The view of a share has no key. */
json_t *usage_rows_view(json_t *rows, bool has_prices);
json_t *usage_rows_view_share(const UsageShare *share, bool has_prices);

void usage_rows_sum(UsageShare *total, const UsageShare *share);
