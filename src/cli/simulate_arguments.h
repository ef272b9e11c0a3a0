/* The command line of `simulate`. */
#pragma once

#include "cli/simulate_ledger.h"
#include "cli/simulate_variants.h"

typedef struct {
    VariantChoices choices;
    LedgerOptions ledger;
    const char *events;
    const char *report;
    Millis until;
    int64_t estimate_every; /* or 0 */
    bool compare;
    bool json;
} SimulateArguments;

/* Exits on wrong usage. */
SimulateArguments simulate_arguments_parse(int argc, char **argv);
void simulate_arguments_clear(SimulateArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimulateArguments, simulate_arguments_clear)
