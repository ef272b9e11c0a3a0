/* gpuaas cancel: withdraws a waiting job, or stops a running one. */
#include "cli/client.h"
#include "cli/job_options.h"

static int run(int argc, char **argv)
{
    bool json = false;
    JobId id = job_options_parse_id(argc, argv, "job",
                                    "Withdraws a job, with all its replicas. If it is running it "
                                    "gets SIGTERM, and SIGKILL after its grace.",
                                    &json);
    g_autofree char *path = client_job_path(id, "/cancel");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_post(path, NULL, &error);
    if (!job)
        return command_fail(error);
    if (json)
        command_print_json(job);
    else
        command_say("%s", client_text(job, "message"));
    return EXIT_DONE;
}

const Command cmd_cancel = {"cancel", "Withdraw or stop a job", run};
