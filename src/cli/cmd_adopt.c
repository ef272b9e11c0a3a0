/* gpuaas adopt: makes a job of a process that uses GPUs outside any. */
#include <stdio.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/job_options.h"

enum {
    KEY_JSON = 0x100,
    KEY_TEAM,
    KEY_NAME,
    KEY_CLASS,
    KEY_PRIORITY,
    KEY_TIME_LIMIT,
    KEY_GRACE,
};

static const struct argp_option OPTIONS[] = {
    {"team", KEY_TEAM, "TEAM", 0, "Whose job it becomes (default: your only team)"},
    {"name", KEY_NAME, "NAME", 0, "A label for the job"},
    {"class", KEY_CLASS, "standard|opportunistic", 0, "Its class (default: standard)"},
    {"priority", KEY_PRIORITY, "P", 0, "Within the team: a number, or a name from the policy"},
    {"time-limit", KEY_TIME_LIMIT, "TIME", 0, "End it this long from now: 90s, 1h30m"},
    {"grace", KEY_GRACE, "TIME", 0, "A longer notice before SIGKILL"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct {
    json_t *request;
    bool json;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    int64_t pid = 0;
    switch (key) {
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0 || !quantity_parse_integer(value, 1, INT32_MAX, &pid, NULL))
            argp_error(state, "give the number of one process; 'gpuaas status' lists them");
        json_object_set_new(options->request, "pid", json_integer(pid));
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "the pid is missing; 'gpuaas status' lists them");
        return 0;
    default:
        return job_options_set_field(options->request, OPTIONS, key, value);
    }
}

static void print_id(const json_t *job)
{
    printf("%lld\n", (long long)client_integer(job, "id"));
}

static int adopt(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option, "PID",
        "Makes a job of a process of yours that uses GPUs outside any job, with its children, and "
        "prints the job's id. It goes on running, and is charged, preempted and cancelled like "
        "any other job."
        "\vExample:\n"
        "  gpuaas adopt --time-limit 8h 4321"};
    g_autoptr(json_t) request = json_object();
    Options options = {request};
    client_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_post("/adoptions", request, &error);
    return command_show(job, error, options.json, print_id);
}

const Command cmd_adopt = {"adopt", "Make a job of a process that already uses GPUs", adopt};
