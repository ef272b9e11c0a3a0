/* gpuaas cancel: withdraws waiting jobs, and stops running ones. */
#include <inttypes.h>

#include "cli/client.h"
#include "cli/job_selection.h"

static void say_sweep(const json_t *sweep)
{
    const json_t *jobs = json_object_get(sweep, "jobs");
    size_t cancelled = 0;
    size_t stopping = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const char *state = client_text(json_array_get(jobs, i), "state");
        cancelled += g_str_equal(state, "cancelled");
        stopping += g_str_equal(state, "stopping");
    }
    command_say("sweep %" PRId64 ": %zu cancelled, %zu stopping, %zu had already ended",
                client_integer(sweep, "id"), cancelled, stopping,
                json_array_size(jobs) - cancelled - stopping);
}

static int cancel_sweep(const JobSelection *selection)
{
    g_autofree char *path = g_strdup_printf("/sweeps/%" PRId64 "/cancel", selection->sweep);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) sweep = client_post(path, NULL, &error);
    if (sweep && selection->json) {
        job_selection_print_json(selection, json_object_get(sweep, "jobs"));
        return EXIT_DONE;
    }
    return command_show(sweep, error, false, say_sweep);
}

static int run(int argc, char **argv)
{
    static const struct argp help = {
        .doc = "Withdraws jobs, with all their replicas. One that is running gets SIGTERM or its "
               "own --signal, and SIGKILL after its grace."
               "\vExample:\n"
               "  gpuaas cancel 12 13"};
    g_auto(JobSelection) selection = {0};
    job_selection_parse(&selection, argc, argv, &help, NULL);
    return selection.sweep == NO_ID ? job_selection_act(&selection, &(JobAction){"/cancel"})
                                    : cancel_sweep(&selection);
}

const Command cmd_cancel = {"cancel", "Withdraw or stop jobs", run};
