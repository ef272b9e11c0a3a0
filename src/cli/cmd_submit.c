/* gpuaas submit and rerun: queue commands to run in the background. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/client.h"
#include "cli/job_options.h"
#include "cli/job_selection.h"
#include "cli/sweep_file.h"
#include "local/launch.h"

static void print_id(const json_t *job)
{
    printf("%" PRId64 "\n", client_integer(job, "id"));
}

static void print_job(const json_t *job)
{
    job_say_state(job);
    print_id(job);
}

static void print_sweep(const json_t *sweep)
{
    const json_t *jobs = json_object_get(sweep, "jobs");
    size_t waiting = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        waiting += job_is_waiting(json_array_get(jobs, i));
        print_id(json_array_get(jobs, i));
    }
    int64_t id = client_integer(sweep, "id");
    command_say("sweep %" PRId64 ": %zu started, %zu waiting; 'gpuaas wait --sweep %" PRId64
                "' waits for all",
                id, json_array_size(jobs) - waiting, waiting, id);
}

static int submit(int argc, char **argv)
{
    JobOptions options = job_options_parse(
        argc, argv, false,
        "Queues a command, and prints the job's id. It runs as you, in this directory and "
        "environment; 'gpuaas logs' shows its output. If preempted, it is run again later."
        "\vExamples:\n"
        "  gpuaas submit --gpus 4 --name big -- python train.py\n"
        "  gpuaas submit --gpus 1 --sweep commands.txt");
    g_autoptr(json_t) request = options.request;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) commands = options.sweep ? sweep_file_read(options.sweep, &error) : NULL;
    if (error)
        return command_fail(error);
    if (options.dry_run && commands)
        command_say("the file has %zu commands, and this is about the first",
                    json_array_size(commands));
    if (options.dry_run)
        return job_options_dry_run(&options);
    if (!launch_capture_surroundings(request, &error))
        return command_fail(error);
    g_autoptr(json_t) sweep =
        commands ? json_pack("{sO sO}", "commands", commands, "each", request) : NULL;
    g_autoptr(json_t) answer =
        sweep ? client_submit_to("/sweeps", sweep, &error) : client_submit(request, &error);
    return command_show(answer, error, options.json, commands ? print_sweep : print_job);
}

static int rerun(int argc, char **argv)
{
    JobOptions options = job_options_parse_rerun(
        argc, argv,
        "Submits one of your jobs again once it has ended, and prints the new id. It has the same "
        "command, directory and options, but for those given here; and the environment that you "
        "have now."
        "\vExample:\n"
        "  gpuaas rerun --gpus 4 12");
    g_autoptr(json_t) request = options.request;
    launch_capture_environment(request);
    g_autofree char *path = client_job_path(options.id, "/rerun");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_submit_to(path, request, &error);
    return command_show(job, error, options.json, print_job);
}

const Command cmd_submit = {"submit", "Queue a command to run in the background", submit};
const Command cmd_rerun = {"rerun", "Submit a job again", rerun};
