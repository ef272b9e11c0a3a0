/* The routes that only a server has: submitting a command, supervising it, and reading its log. */
#pragma once

#include "local/runner.h"
#include "service/api.h"

/* The routes' context. */
typedef struct {
    Runner *runner;
    StateDir *state;
} Local;

extern const Route LOCAL_ROUTES[];
