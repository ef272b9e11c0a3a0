/* gpuaas policy check: validates a policy, and says what it promises. */
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/policy_report.h"

#define USAGE "use it as: gpuaas policy check FILE [--nodes FILE]"

enum {
    NODES = 256,
    JSON
};

static const struct argp_option OPTIONS[] = {
    {"nodes", NODES, "FILE", 0, "Check it against this cluster (CSV: name, model, gpus, ...)"},
    {"json", JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct {
    InputPaths paths;
    bool json;
} Arguments;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Arguments *arguments = state->input;
    switch (key) {
    case NODES:
        arguments->paths.nodes = value;
        return 0;
    case JSON:
        arguments->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num == 1)
            arguments->paths.policy = value;
        else if (state->arg_num > 1 || !g_str_equal(value, "check"))
            argp_error(state, USAGE);
        return 0;
    case ARGP_KEY_END:
        if (!arguments->paths.policy)
            argp_error(state, USAGE);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int run(int argc, char **argv)
{
    static const struct argp PARSER = {
        OPTIONS, parse_option, "check FILE",
        "Checks a policy, and says what each team is promised.\v"
        "Example:\n"
        "  gpuaas policy check examples/policy.yaml --nodes examples/nodes.csv"};
    Arguments arguments = {0};
    command_parse(&PARSER, argc, argv, &arguments);
    g_autoptr(Inputs) inputs = inputs_read(&arguments.paths);
    if (!inputs)
        return EXIT_USAGE;
    g_autoptr(Engine) engine =
        inputs->cluster ? cluster_create_engine(inputs->cluster, inputs->catalog) : NULL;
    if (arguments.json)
        policy_report_json(inputs->catalog, engine);
    else
        policy_report_text(inputs->catalog, engine);
    return EXIT_DONE;
}

const Command cmd_policy = {"policy", "Check a policy, and see what it promises", run};
