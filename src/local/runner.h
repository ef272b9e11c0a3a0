/* Makes this server's processes match the service's records, and reports what becomes of them.
 *
 * A submitted job's supervisor is started here. An attached job's is a child of its `gpuaas run`,
 * and is adopted when it calls. From then on the two are alike: the supervisor is in the record's
 * handle, its exit ends the run, and a sweeper stands behind it. */
#pragma once

#include "base/json.h"
#include "local/enforcer.h"
#include "service/service.h"
#include "service/state_dir.h"
#include "service/workers.h"

typedef struct Runner Runner;

/* Reports at once what has ended while the service was down, before anything is decided.
 * `confiners` do nothing else, so that no look-up that hangs keeps a job from starting. */
Runner *runner_create(struct event_base *loop, Service *service, Workers *workers,
                      Workers *confiners, const StateDir *state, const Enforcer *enforcer);
/* Leaves the jobs running. */
void runner_destroy(Runner *runner);

/* For an attached job that is running and has no supervisor yet. */
bool runner_adopt(Runner *runner, const Record *record, ProcessId supervisor, GError **error);

/* What a job's supervisor is to be told. */
json_t *runner_terms(const Runner *runner, const Record *record, int32_t replica);

/* Its pid is 0 unless the present run has one. */
ProcessId runner_supervisor(const Runner *runner, JobId id, int32_t replica);
