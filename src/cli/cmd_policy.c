/* gpuaas policy: checks a policy, says what a change would do, and has a server apply it. */
#include "cli/client.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/policy_change.h"
#include "cli/policy_report.h"

#define USAGE \
    "use it as: gpuaas policy check FILE [--nodes FILE], gpuaas policy diff NEW, gpuaas policy " \
    "diff OLD NEW --nodes FILE, gpuaas policy show, or gpuaas policy reload"

enum {
    NODES = 256,
    JSON
};

static const struct argp_option OPTIONS[] = {
    {"nodes", NODES, "FILE", 0, "Apply it to this cluster (CSV: name, model, gpus, ...)"},
    {"json", JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct Arguments Arguments;
typedef int (*Action)(const Arguments *arguments);

struct Arguments {
    const char *verb;
    const char *files[2];
    size_t file_count;
    const char *nodes;
    bool json;
    Action action;
};

static int check(const Arguments *arguments)
{
    g_autoptr(Inputs) inputs =
        inputs_read(&(InputPaths){.policy = arguments->files[0], .nodes = arguments->nodes});
    if (!inputs)
        return EXIT_USAGE;
    g_autoptr(Engine) engine =
        inputs->cluster ? cluster_create_engine(inputs->cluster, inputs->catalog) : NULL;
    if (arguments->json)
        policy_report_json(inputs->catalog, engine);
    else
        policy_report_text(inputs->catalog, engine);
    return EXIT_DONE;
}

static int diff(const Arguments *arguments)
{
    const char *const *files = arguments->files;
    return arguments->nodes
               ? policy_change_diff_files(files[0], files[1], arguments->nodes, arguments->json)
               : policy_change_diff_with_service(files[0], arguments->json);
}

static int show(const Arguments *arguments)
{
    return policy_change_show(arguments->json);
}

static int reload(const Arguments *arguments)
{
    return policy_change_reload(arguments->json);
}

/* NULL if the arguments fit no form of the command. */
static Action choose_action(const Arguments *arguments)
{
    if (g_strcmp0(arguments->verb, "check") == 0 && arguments->file_count == 1)
        return check;
    if (g_strcmp0(arguments->verb, "diff") == 0 &&
        arguments->file_count == (arguments->nodes ? 2 : 1))
        return diff;
    if (arguments->file_count || arguments->nodes)
        return NULL;
    if (g_strcmp0(arguments->verb, "show") == 0)
        return show;
    return g_strcmp0(arguments->verb, "reload") == 0 ? reload : NULL;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Arguments *arguments = state->input;
    switch (key) {
    case NODES:
        arguments->nodes = value;
        return 0;
    case JSON:
        arguments->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (!arguments->verb)
            arguments->verb = value;
        else if (arguments->file_count < G_N_ELEMENTS(arguments->files))
            arguments->files[arguments->file_count++] = value;
        else
            argp_error(state, USAGE);
        return 0;
    case ARGP_KEY_END:
        arguments->action = choose_action(arguments);
        if (!arguments->action)
            argp_error(state, USAGE);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int run(int argc, char **argv)
{
    static const struct argp PARSER = {
        OPTIONS, parse_option, "check FILE\nshow\ndiff NEW\ndiff OLD NEW --nodes FILE\nreload",
        "'check' validates a policy, and says what each team is promised. 'show' says "
        "the same of the one in force. 'diff NEW' asks the "
        "service what NEW would do to the promises and the jobs, and changes nothing; with two "
        "files it compares the promises, and needs no service. 'reload' has a server read its "
        "policy file again. 'diff NEW' and 'reload' are for admins.\v"
        "Examples:\n"
        "  gpuaas policy check examples/policy.yaml --nodes examples/nodes.csv\n"
        "  gpuaas policy show\n"
        "  gpuaas policy diff new.yaml\n"
        "  gpuaas policy reload"};
    Arguments arguments = {0};
    client_parse(&PARSER, argc, argv, &arguments);
    return arguments.action(&arguments);
}

const Command cmd_policy = {"policy", "Show or check a policy, try a change, and apply it", run};
