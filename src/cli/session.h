/* What the commands about shells and reservations have in common. */
#pragma once

#include "cli/job_options.h"

/* A child parser with the options of any job, and --for, --borrow and --dry-run. Its input is a
 * JobOptions. */
const struct argp *session_parser(void);

/* For an optional ID among a command's arguments. */
void session_parse_id(const char *text, struct argp_state *state, JobId *id);

/* The one that is meant when no id is given: GPUAAS_JOB_ID, or else the user's only one. NO_ID on
 * failure. */
JobId session_choose(bool shells_too, GError **error);

/* "until 2030-01-31 09:00 CET", for one that has started; the caller frees it. */
char *session_describe_end(const json_t *job);
