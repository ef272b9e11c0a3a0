/* The arguments that the commands about jobs have in common. */
#pragma once

#include "cli/command.h"
#include "engine/types.h"

/* What `run` and `submit` ask for. The service checks the values. */
typedef struct {
    json_t *request; /* the body for POST /jobs */
    char **command;
    bool json;
} JobOptions;

/* `attached` adds the options of `run`. The caller releases the request. */
JobOptions job_options_parse(int argc, char **argv, bool attached, const char *help);

/* For the commands that take `[--json] ID`; `noun` is "job" or "booking". */
JobId job_options_parse_id(int argc, char **argv, const char *noun, const char *help, bool *json);
