/* For the commands that take `[--json] ID...` or `--sweep ID`. */
#pragma once

#include "cli/command.h"
#include "cli/job_state.h"
#include "engine/types.h"

typedef struct {
    GArray *ids; /* of JobId */
    JobId sweep; /* or NO_ID */
    bool json;
    bool may_be_empty; /* set before parsing */
} JobSelection;

/* `own` has the command's help, and perhaps options that are parsed into `own_input`. */
void job_selection_parse(JobSelection *selection, int argc, char **argv, const struct argp *own,
                         void *own_input);
void job_selection_clear(JobSelection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobSelection, job_selection_clear)

/* An array of the jobs as they are now. */
json_t *job_selection_fetch(const JobSelection *selection, GError **error);

typedef struct {
    const char *route; /* what follows /jobs/ID */
    const json_t *body;
    bool (*applies_to)(const json_t *job); /* which jobs of a sweep it is for */
    const char *none;                      /* if no job of a sweep is: "is held" */
} JobAction;

/* Goes on past a refusal, shows what has become of each job, and returns the exit status. */
int job_selection_act(const JobSelection *selection, const JobAction *action);

/* An object if one id was given, and otherwise the array. */
void job_selection_print_json(const JobSelection *selection, const json_t *jobs);
