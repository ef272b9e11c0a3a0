#include "cli/job_selection.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "cli/client.h"

enum {
    KEY_SWEEP = 0x300,
    KEY_JSON,
};

static const struct argp_option OPTIONS[] = {
    {"sweep", KEY_SWEEP, "ID", 0, "The whole sweep that this job is part of"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct {
    JobSelection *selection;
    void *own_input;
} ParserInputs;

static JobId parse_id(const char *text, const struct argp_state *state)
{
    JobId id = 0;
    if (!quantity_parse_integer(text, 0, UNLIMITED, &id, NULL))
        argp_error(state, "a job's id is a number; 'gpuaas jobs' lists them");
    return id;
}

static void check_complete(const JobSelection *selection, const struct argp_state *state)
{
    if (selection->sweep != NO_ID && selection->ids->len)
        argp_error(state, "give one sweep, or the ids of jobs, and not both");
    if (selection->sweep == NO_ID && !selection->ids->len && !selection->may_be_empty)
        argp_error(state, "the job's id is missing; 'gpuaas jobs' lists them");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    const ParserInputs *inputs = state->input;
    JobSelection *selection = inputs->selection;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = inputs->own_input;
        return 0;
    case KEY_SWEEP:
        if (selection->sweep != NO_ID)
            argp_error(state, "give one sweep at a time");
        selection->sweep = parse_id(value, state);
        return 0;
    case KEY_JSON:
        selection->json = true;
        return 0;
    case ARGP_KEY_ARG:
        g_array_append_vals(selection->ids, &(JobId){parse_id(value, state)}, 1);
        return 0;
    case ARGP_KEY_END:
        check_complete(selection, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

void job_selection_parse(JobSelection *selection, int argc, char **argv, const struct argp *own,
                         void *own_input)
{
    selection->ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    selection->sweep = NO_ID;
    const struct argp_child children[] = {{own}, {0}};
    const struct argp parser = {OPTIONS, parse_option, "ID...", .children = children};
    client_parse(&parser, argc, argv, &(ParserInputs){selection, own_input});
}

void job_selection_clear(JobSelection *selection)
{
    g_clear_pointer(&selection->ids, g_array_unref);
}

json_t *job_selection_fetch(const JobSelection *selection, GError **error)
{
    if (selection->sweep != NO_ID) {
        g_autofree char *path = g_strdup_printf("/sweeps/%" PRId64, selection->sweep);
        g_autoptr(json_t) sweep = client_get(path, error);
        return json_incref(json_object_get(sweep, "jobs"));
    }
    g_autoptr(json_t) jobs = json_array();
    for (guint i = 0; i < selection->ids->len; i++) {
        g_autofree char *path = client_job_path(g_array_index(selection->ids, JobId, i), "");
        json_t *job = client_get(path, error);
        if (!job)
            return NULL;
        json_array_append_new(jobs, job);
    }
    return g_steal_pointer(&jobs);
}

static GArray *list_targets(const JobSelection *selection, const JobAction *action, GError **error)
{
    if (selection->sweep == NO_ID)
        return g_array_ref(selection->ids);
    g_autoptr(json_t) jobs = job_selection_fetch(selection, error);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (action->applies_to(json_array_get(jobs, i)))
            g_array_append_vals(ids, &(JobId){client_integer(json_array_get(jobs, i), "id")}, 1);
    if (jobs && !ids->len)
        error_set(error, ERROR_INPUT, "no job of that sweep %s", action->none);
    return ids->len ? g_steal_pointer(&ids) : NULL;
}

int job_selection_act(const JobSelection *selection, const JobAction *action)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) ids = list_targets(selection, action, &error);
    if (!ids)
        return command_fail(error);
    g_autoptr(json_t) jobs = json_array();
    int status = EXIT_DONE;
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *path = client_job_path(g_array_index(ids, JobId, i), action->route);
        g_autoptr(GError) refusal = NULL;
        json_t *job = client_post(path, action->body, &refusal);
        if (!job) {
            status = command_fail(refusal);
            if (client_is_unreachable(refusal))
                break;
            continue;
        }
        if (!selection->json)
            job_say_state(job);
        json_array_append_new(jobs, job);
    }
    if (selection->json && json_array_size(jobs))
        job_selection_print_json(selection, jobs);
    return status;
}

void job_selection_print_json(const JobSelection *selection, const json_t *jobs)
{
    command_print_json(selection->ids->len == 1 ? json_array_get(jobs, 0) : jobs);
}
