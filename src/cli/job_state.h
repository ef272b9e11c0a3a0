/* What an answer about a job says of its state. */
#pragma once

#include "base/error.h"
#include "base/json.h"

bool job_is(const json_t *job, const char *state);
bool job_is_waiting(const json_t *job);
bool job_has_ended(const json_t *job);

/* Fails unless `now`, which may be NULL, is the job that was `seen`: a service with a new ledger
 * may have given the id to another. */
bool job_check_same(const json_t *seen, const json_t *now, GError **error);

/* One line on stderr: why it waits, or the last that happened to it. */
void job_say_state(const json_t *job);
