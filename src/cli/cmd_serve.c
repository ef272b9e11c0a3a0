/* gpuaas serve: runs the service on this server. */
#include <unistd.h>

#include "cli/command.h"
#include "local/server.h"
#include "service/state_dir.h"

enum {
    KEY_POLICY = 0x100,
    KEY_STATE,
    KEY_FAKE_GPUS
};

static const struct argp_option OPTIONS[] = {
    {"policy", KEY_POLICY, "FILE", 0, "Teams and what they own (default: each user is a team)"},
    {"state", KEY_STATE, "DIR", 0,
     "Where the socket, the ledger and the logs go (default: " STATE_DIR_OF_SYSTEM
     " for root, else ~/.local/state/gpuaas)"},
    {"fake-gpus", KEY_FAKE_GPUS, "LIST", 0, "Pretend to have these GPUs: 4xH100,4xA100"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    ServerOptions *options = state->input;
    switch (key) {
    case KEY_POLICY:
        options->policy_path = value;
        return 0;
    case KEY_STATE:
        options->state_path = value;
        return 0;
    case KEY_FAKE_GPUS:
        options->fake_gpus = value;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Shares this server's GPUs. As root it serves every user, and otherwise only you. "
               "Jobs keep running when it stops."};
    g_autofree char *own_state = state_dir_of_user();
    ServerOptions options = {.state_path = geteuid() == 0 ? STATE_DIR_OF_SYSTEM : own_state};
    command_parse(&parser, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    return server_run(&options, &error) ? EXIT_DONE : command_fail(error);
}

const Command cmd_serve = {"serve", "Share this server's GPUs", run};
