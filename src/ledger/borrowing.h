/* What teams have recently borrowed, by name, so that it outlasts an engine. */
#pragma once

#include "ledger/ledger.h"

typedef struct {
    char *team;
    double milli; /* as engine_recent_borrowing() gives it */
    Millis at;
} Borrowing;

/* An empty array of Borrowing, which frees their names. */
GArray *borrowing_list_create(void);

GArray *borrowing_load(Ledger *ledger, GError **error);

/* Replaces all that was saved. */
void borrowing_save(Ledger *ledger, const GArray *list);
