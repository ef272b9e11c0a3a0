#include "cli/job_options.h"

#include "base/quantity.h"
#include "cli/batch_options.h"
#include "cli/client.h"
#include "cli/why_text.h"
#include "local/bytes.h"

enum {
    KEY_TEAM = 0x100,
    KEY_GPUS,
    KEY_MODEL,
    KEY_GPU_MEMORY,
    KEY_CPUS,
    KEY_MEMORY,
    KEY_CLASS,
    KEY_PRIORITY,
    KEY_NAME,
    KEY_TIME_LIMIT,
    KEY_GRACE,
    KEY_EXCLUSIVE,
    KEY_REPLICAS,
    KEY_RETRY,
    KEY_NO_REQUEUE,
    KEY_SWEEP,
    KEY_DRY_RUN,
    KEY_JSON,
};

static const struct argp_option REQUEST_OPTIONS[] = {
    {"team", KEY_TEAM, "TEAM", 0, "Whose GPUs to use (default: your only team)"},
    {"gpus", KEY_GPUS, "N", 0,
     "A whole number, or a fraction of one GPU, which is not enforced: 0.25 or 10G (default: 1)"},
    {"model", KEY_MODEL, "MODEL", 0, "Accepted models, best first: 'H100|A100' (default: any)"},
    {"gpu-memory", KEY_GPU_MEMORY, "SIZE", 0, "Only GPUs with at least this much memory: 40G"},
    {"cpus", KEY_CPUS, "N", 0, "Wait for this many CPUs, and use no more: 4, 0.5 (default: any)"},
    {"memory", KEY_MEMORY, "SIZE", 0,
     "Wait for this much main memory, and use no more: 32G (default: any)"},
    {"class", KEY_CLASS, "standard|protected|opportunistic", 0,
     "standard (the default of run and submit) borrows if it must, protected never borrows, "
     "opportunistic only borrows"},
    {"priority", KEY_PRIORITY, "P", 0, "Within the team: a number, or a name from the policy"},
    {"name", KEY_NAME, "NAME", 0, "A label that your team sees"},
    {"time-limit", KEY_TIME_LIMIT, "TIME", 0, "End the job after running this long: 90s, 1h30m"},
    {"grace", KEY_GRACE, "TIME", 0, "A longer notice before SIGKILL, up to the policy's max_grace"},
    {"exclusive", KEY_EXCLUSIVE, NULL, 0,
     "Run alone on the server, with all its GPUs of one model"},
    {0},
};

static const struct argp_option RUN_OPTIONS[] = {
    {"retry", KEY_RETRY, NULL, 0, "If preempted, wait and run the command again"},
    {"no-requeue", KEY_NO_REQUEUE, NULL, 0, "If preempted, exit with 75 (the default)"},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "Say what would happen, and submit nothing"},
    {0},
};

static const struct argp_option SUBMIT_OPTIONS[] = {
    {"replicas", KEY_REPLICAS, "N[-MAX]", 0,
     "Run N copies together, each with its own --gpus; and up to MAX while there is room"},
    {"sweep", KEY_SWEEP, "FILE", 0,
     "Instead of a command: a job for each line of this file, or of standard input with -"},
    {"no-requeue", KEY_NO_REQUEUE, NULL, 0, "If preempted, fail instead of running again"},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "Say what would happen, and submit nothing"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

static const struct argp_option JSON_OPTIONS[] = {
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

error_t job_options_set_field(json_t *request, const struct argp_option *options, int key,
                              const char *value)
{
    for (const struct argp_option *option = options; option->name; option++) {
        if (option->key == key) {
            g_autofree char *field = g_strdelimit(g_strdup(option->name), "-", '_');
            json_object_set_new(request, field, value ? json_text(value) : json_true());
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

static error_t parse_request_option(int key, char *value, struct argp_state *state)
{
    return job_options_set_field(state->input, REQUEST_OPTIONS, key, value);
}

const struct argp JOB_REQUEST_PARSER = {REQUEST_OPTIONS, parse_request_option};

static error_t parse_job_option(int key, char *value, struct argp_state *state)
{
    JobOptions *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = options->request;
        return 0;
    case KEY_REPLICAS:
        json_object_set_new(options->request, "replicas", json_text(value));
        return 0;
    case KEY_RETRY:
    case KEY_NO_REQUEUE:
        json_object_set_new(options->request, "retry", json_boolean(key == KEY_RETRY));
        return 0;
    case KEY_SWEEP:
        if (options->sweep)
            argp_error(state, "give one file to --sweep; join several with cat");
        options->sweep = value;
        return 0;
    case KEY_DRY_RUN:
        options->dry_run = true;
        return 0;
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (options->sweep)
            argp_error(state, "give --sweep or a command, and not both");
        options->command = state->argv + state->next - 1;
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        if (!options->dry_run && !options->sweep)
            argp_error(state, "the command is missing; give it last, as in: -- python train.py");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

JobOptions job_options_parse(int argc, char **argv, bool attached, const char *help)
{
    const struct argp_child children[] = {{&JOB_REQUEST_PARSER}, {&BATCH_OPTIONS_PARSER}, {0}};
    const struct argp parser = {attached ? RUN_OPTIONS : SUBMIT_OPTIONS, parse_job_option,
                                "[--] COMMAND [ARGUMENT...]", help, children};
    JobOptions options = {json_pack("{sb sb}", "attached", attached, "retry", !attached)};
    client_parse(&parser, argc, argv, &options);
    if (!options.dry_run && !options.sweep)
        json_object_set_new(options.request, "command", bytes_list_to_json(options.command));
    return options;
}

int job_options_dry_run(const JobOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) why = client_post("/jobs/dry-run", options->request, &error);
    return command_show(why, error, options->json, why_print);
}

typedef struct {
    const char *noun;
    JobId id;
    bool json;
    void *inputs[2]; /* of the parser's children */
} IdOptions;

static error_t parse_id_option(int key, char *value, struct argp_state *state)
{
    IdOptions *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        for (size_t i = 0; i < G_N_ELEMENTS(options->inputs) && options->inputs[i]; i++)
            state->child_inputs[i] = options->inputs[i];
        return 0;
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0)
            argp_error(state, "give one %s at a time", options->noun);
        if (!quantity_parse_integer(value, 0, UNLIMITED, &options->id, NULL))
            argp_error(state, "a %s's id is a number; 'gpuaas %ss' lists them", options->noun,
                       options->noun);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "the %s's id is missing; 'gpuaas %ss' lists them", options->noun,
                   options->noun);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

JobId job_options_parse_id(int argc, char **argv, const char *noun, const char *help, bool *json)
{
    IdOptions options = {noun};
    client_parse(&(struct argp){JSON_OPTIONS, parse_id_option, "ID", help}, argc, argv, &options);
    *json = options.json;
    return options.id;
}

JobId job_options_parse_id_and(int argc, char **argv, const struct argp *own, void *own_input,
                               bool *json)
{
    const struct argp_child children[] = {{own}, {0}};
    IdOptions options = {"job", .inputs = {own_input}};
    client_parse(&(struct argp){JSON_OPTIONS, parse_id_option, "ID", NULL, children}, argc, argv,
                 &options);
    *json = options.json;
    return options.id;
}

JobOptions job_options_parse_rerun(int argc, char **argv, const char *help)
{
    const struct argp_child children[] = {{&JOB_REQUEST_PARSER}, {&BATCH_OPTIONS_PARSER}, {0}};
    json_t *request = json_object();
    IdOptions options = {"job", .inputs = {request, request}};
    client_parse(&(struct argp){JSON_OPTIONS, parse_id_option, "ID", help, children}, argc, argv,
                 &options);
    return (JobOptions){request, .id = options.id, .json = options.json};
}
