/* Counts the GPU-hours of teams that have a budget, and restrains those that have spent it. A
 * budget covers a team and its descendants, owned and borrowed GPUs alike. Times are since 1970. */
#pragma once

#include "policy/catalog.h"

typedef struct {
    Millis from;
    Millis until;
} Period;

/* The week, from Monday, or the month that `at` is in, by the clocks of `zone`. */
Period budget_period(GTimeZone *zone, bool is_monthly, Millis at);

typedef struct Budgets Budgets;

/* With nothing spent. It serves one catalog, which must outlive it, and one engine. */
Budgets *budgets_create(const Catalog *catalog, Millis now);
void budgets_destroy(Budgets *budgets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Budgets, budgets_destroy)

/* Use before this moment counts against no budget. NEVER if no team has one. */
Millis budgets_earliest(const Budgets *budgets);

/* Counts what a team by itself held before budgets_create(), as far as that is in the present
 * periods. A run that goes on may end at NEVER. */
void budgets_recall(Budgets *budgets, TeamId team, int64_t gpu_milli, Millis from, Millis until);

/* Charges the time since the last call at the use that was seen then, restrains or frees teams,
 * and notes what the engine's jobs hold now. Call it before and after each engine_schedule().
 * Returns when the next pass is due even if nothing happens, or NEVER. */
Millis budgets_update(Budgets *budgets, Engine *engine, Millis now);

typedef struct {
    Period period;
    double spent_gpu_hours;
    bool is_spent;
    Millis runs_out_at; /* at the present use; NEVER if not in this period, or if it is spent */
} BudgetStatus;

/* For a team whose PolicyBudget has hours. */
BudgetStatus budgets_status(const Budgets *budgets, TeamId team, Millis now);
