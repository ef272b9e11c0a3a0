/* The routes that only a server has: submitting a command, supervising it, and reading its log.
 * And how it knows its callers. */
#pragma once

#include "local/runner.h"
#include "service/api.h"

/* The routes' context. */
typedef struct {
    Runner *runner;
    StateDir *state;
    Workers *workers;
    Enforcer *enforcer;
} Local;

ApiBackend local_routes_backend(Local *local);
