#include "cli/server_options.h"

#include "local/server.h"

enum {
    KEY_POLICY = 0x300,
    KEY_STATE,
    KEY_FAKE_GPUS,
    KEY_CGROUP_ROOT,
    KEY_DEVICE_DIR,
};

static const struct argp_option OPTIONS[] = {
    {"policy", KEY_POLICY, "FILE", 0,
     "Teams and what they own (default on a server: /etc/gpuaas/policy.yaml for root, else "
     "~/.config/gpuaas/policy.yaml; without that, each user is a team)"},
    {"state", KEY_STATE, "DIR", 0,
     "Where the socket, the ledger and the logs go (default: " STATE_DIR_OF_SYSTEM
     " for root, else ~/.local/state/gpuaas)"},
    {"fake-gpus", KEY_FAKE_GPUS, "LIST", 0, "Pretend to have these GPUs: 4xH100,4xA100"},
    {"cgroup-root", KEY_CGROUP_ROOT, "DIR", 0,
     "Put the jobs' cgroups beneath this (default: /sys/fs/cgroup)"},
    {"device-dir", KEY_DEVICE_DIR, "DIR", 0, "Where the GPUs' device files are (default: /dev)"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    ServerOptions *options = state->input;
    const char **const fields[] = {&options->policy_path, &options->state_path, &options->fake_gpus,
                                   &options->enforcement.cgroup_root,
                                   &options->enforcement.device_dir};
    if (key < KEY_POLICY || key > KEY_DEVICE_DIR)
        return ARGP_ERR_UNKNOWN;
    *fields[key - KEY_POLICY] = value;
    return 0;
}

const struct argp SERVER_OPTIONS_PARSER = {OPTIONS, parse_option};
