/* gpuaas priority: moves waiting jobs within their team's line. */
#include "cli/job_selection.h"

enum {
    KEY_TO = 0x100
};

static const struct argp_option OPTIONS[] = {
    {"to", KEY_TO, "P", 0, "The new priority: a number, or a name from the policy"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key == KEY_TO)
        return json_object_set_new(state->input, "priority", json_text(value));
    if (key == ARGP_KEY_END && !json_object_size(state->input))
        argp_error(state, "the new priority is missing; give it as in: --to 10 ID");
    return ARGP_ERR_UNKNOWN;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Changes the priority of waiting jobs, up to their team's max_priority."
               "\vExample:\n"
               "  gpuaas priority --to 10 12"};
    g_autoptr(json_t) body = json_object();
    g_auto(JobSelection) selection = {0};
    job_selection_parse(&selection, argc, argv, &parser, body);
    return job_selection_act(&selection, &(JobAction){"/priority", body, job_is_waiting, "waits"});
}

const Command cmd_priority = {"priority", "Change the priority of waiting jobs", run};
