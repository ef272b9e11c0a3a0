/* gpuaas leave: the way back from scheduling a Kubernetes cluster. */
#include <stdio.h>

#include "cli/command.h"
#include "kube/leave.h"

typedef struct {
    const char *kubeconfig;
} Options;

enum {
    KEY_KUBECONFIG = 0x100
};

static const struct argp_option OPTIONS[] = {
    {"kubeconfig", KEY_KUBECONFIG, "FILE", 0, "The cluster (default: as for kubectl)"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key != KEY_KUBECONFIG)
        return ARGP_ERR_UNKNOWN;
    options->kubeconfig = value;
    return 0;
}

static void say_waiting(int seconds)
{
    command_say("waiting %d seconds for the service's Lease to run out", seconds);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Takes gpuaas's marks off a cluster's pods, once the service has been stopped. "
               "Running pods go on, except those whose preemption had begun."
               "\vExample:\n"
               "  gpuaas leave --kubeconfig cluster.kubeconfig"};
    Options options = {0};
    command_parse(&parser, argc, argv, &options);
    Leaving leaving = {say_waiting};
    g_autoptr(GError) error = NULL;
    if (!kube_leave(options.kubeconfig, &leaving, &error))
        return command_fail(error);
    printf("pods cleaned: %d\npreemptions finished: %d\npods still pending: %d\n", leaving.cleaned,
           leaving.seen_off, leaving.pending);
    if (leaving.resumed)
        printf("RayJobs resumed: %d\n", leaving.resumed);
    if (leaving.pending)
        command_say("a pod's schedulerName cannot be changed; run a kube-scheduler with a profile "
                    "named gpuaas to take the pending ones, as docs/kubernetes.md shows");
    return EXIT_DONE;
}

const Command cmd_leave = {"leave", "Take gpuaas's marks off a Kubernetes cluster", run};
