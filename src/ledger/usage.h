/* Adds up GPU time from the spans and the history of ownership and prices. docs/usage.md defines
 * the figures. They are whole numbers, so a period is exactly the sum of its parts. */
#pragma once

#include "ledger/ledger.h"

typedef enum {
    USAGE_OWNED,
    USAGE_USED,
    USAGE_GUARANTEED,
    USAGE_BORROWED,
    USAGE_LENT,
    USAGE_IDLE,
    USAGE_LOST,
    USAGE_ESTIMATED,
    USAGE_FIGURE_COUNT,
} UsageFigure;

/* A job's part; or with no user a team's own: what it owned, lent and left idle; or with no team,
 * as `owned`, all that there was of a model. It borrows its strings. */
typedef struct {
    const char *team;
    const char *user;
    const char *namespace;
    const char *model;                   /* or NULL, if it is unknown */
    int64_t amounts[USAGE_FIGURE_COUNT]; /* thousandths of a GPU times milliseconds */
    const char *currency;                /* NULL if the policy had no prices */
    bool is_unpriced;                    /* it had none for this model */
    double cost;
} UsageShare;

typedef void (*UsageVisitor)(void *context, const UsageShare *share);

/* There is nothing to count before it. */
Millis usage_earliest(Ledger *ledger);

/* Counts from *from towards `until` for a bounded amount of work, and moves *from that far. */
bool usage_count(Ledger *ledger, Millis *from, Millis until, UsageVisitor visit, void *context,
                 GError **error);

#define USAGE_PER_GPU_HOUR ((double)(MILLI * HOUR_MS))
