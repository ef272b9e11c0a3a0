/* A submitted job's log: its output over all its runs, and what the service has told it. Only the
 * service and the supervisor open the file; its owner reads it through the API. */
#pragma once

#include "ledger/record.h"
#include "service/state_dir.h"

/* For appending; -1 on failure. */
int job_log_open(const StateDir *state, const Record *record, GError **error);

/* Adds "gpuaas: MESSAGE" on a line of its own. */
bool job_log_tell(const StateDir *state, const Record *record, const char *message, GError **error);

bool job_log_exists(const StateDir *state, JobId job);
/* Whether it has something in it, and ends with anything but the telling of that message. */
bool job_log_goes_past(const StateDir *state, JobId job, const char *message);

/* A piece from *offset on, which is moved past it, and the size of the whole. A job that hasn't
 * started has an empty log. */
GString *job_log_read(const StateDir *state, JobId job, int64_t *offset, int64_t *size,
                      GError **error);
