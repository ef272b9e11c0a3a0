/* The routes that only a server has: submitting a command, supervising it, and reading its log.
 * And how it knows its callers. */
#pragma once

#include "local/intake.h"
#include "local/monitor.h"
#include "local/runner.h"
#include "service/api.h"

/* The routes' context. */
typedef struct {
    Monitor *monitor;
    Runner *runner;
    StateDir *state;
    Workers *workers;
    Enforcer *enforcer;
    Intake *intake;
} Local;

ApiBackend local_routes_backend(Local *local);

/* Where a job comes from, as in BatchState. */
typedef struct {
    JobId sweep;
    JobId rerun_of;
} Origin;

/* The two halves of POST /jobs: what the body asks for, without its command; and all of it. */
Record *local_routes_read_record(const Call *call, json_t *body, GError **error);
JobId local_routes_submit(const Local *local, const Call *call, json_t *body, Origin origin,
                          GError **error);
