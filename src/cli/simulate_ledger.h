/* The ledger as the input of `simulate`: its options, and reading it from a file or a service. */
#pragma once

#include <argp.h>

#include "replay/replay.h"

/* Starts as zeroes. */
typedef struct {
    const char *state;
    const char *period;
    const char *from;
    const char *until; /* the command's own option */
    GPtrArray *moves;
    Millis tolerance;
} LedgerOptions;

void ledger_options_clear(LedgerOptions *options);

/* A child whose input is a LedgerOptions. */
extern const struct argp SIMULATE_LEDGER_PARSER;

bool simulate_ledger_is_wanted(const LedgerOptions *options);

/* Whether writing to `path` would harm the ledger that is read. */
bool simulate_ledger_owns_file(const LedgerOptions *options, const char *path);

/* With no `state` it asks the service. The options must outlive the result. */
Replay *simulate_ledger_read(const LedgerOptions *options, GError **error);
