/* gpuaas submit: queues a command to run in the background. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/client.h"
#include "cli/job_options.h"
#include "local/launch.h"

static int run(int argc, char **argv)
{
    JobOptions options = job_options_parse(
        argc, argv, false,
        "Queues a command, and prints the job's id. It runs as you, in this directory and "
        "environment; 'gpuaas logs' shows its output. If preempted, it is run again later.");
    g_autoptr(json_t) request = options.request;
    if (options.dry_run)
        return job_options_dry_run(&options);
    g_autoptr(GError) error = NULL;
    if (!launch_capture_surroundings(request, &error))
        return command_fail(error);
    g_autoptr(json_t) job = client_submit(request, &error);
    if (!job)
        return command_fail(error);
    if (options.json) {
        command_print_json(job);
        return EXIT_DONE;
    }
    int64_t id = client_integer(job, "id");
    if (g_str_equal(client_text(job, "state"), "waiting"))
        command_say("job %" PRId64 " waits: %s", id, client_text(job, "message"));
    else
        command_say("%s", client_text(job, "message"));
    printf("%" PRId64 "\n", id);
    return EXIT_DONE;
}

const Command cmd_submit = {"submit", "Queue a command to run in the background", run};
