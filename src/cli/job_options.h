/* The arguments that the commands about jobs have in common. */
#pragma once

#include "cli/command.h"
#include "engine/types.h"

/* What `run` and `submit` ask for. The service checks the values. */
typedef struct {
    json_t *request; /* the body for POST /jobs */
    char **command;
    const char *sweep; /* a file of commands instead; or NULL */
    JobId id;          /* the job to rerun instead */
    bool json;
    bool dry_run; /* it then needs no command */
} JobOptions;

/* The options that every kind of job has. Its input is the request. */
extern const struct argp JOB_REQUEST_PARSER;

/* Sends the option of this key as the field of its name, as time_limit for --time-limit. Returns
 * what an argp parser would. */
error_t job_options_set_field(json_t *request, const struct argp_option *options, int key,
                              const char *value);

/* `attached` adds the options of `run`. The caller releases the request. */
JobOptions job_options_parse(int argc, char **argv, bool attached, const char *help);

/* The request has only what is to differ from the job's own. */
JobOptions job_options_parse_rerun(int argc, char **argv, const char *help);

/* Prints what would become of the request, and returns the exit status. */
int job_options_dry_run(const JobOptions *options);

/* For the commands that take `[--json] ID`; `noun` is "job" or "booking". */
JobId job_options_parse_id(int argc, char **argv, const char *noun, const char *help, bool *json);
/* The same for a job, where `own` has the help and further options. */
JobId job_options_parse_id_and(int argc, char **argv, const struct argp *own, void *own_input,
                               bool *json);
