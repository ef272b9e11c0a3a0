/* gpuaas checkpoint: says that a running job has saved its work. */
#include <fcntl.h>
#include <sys/stat.h>

#include "cli/client.h"
#include "cli/job_options.h"

static int mark_own_job(const char *path)
{
    g_autoptr(GError) error = NULL;
    if (!path)
        error_set(&error, ERROR_INPUT,
                  "this is not inside a job, as GPUAAS_CHECKPOINT_FILE is not set; give its id");
    else if (utimensat(AT_FDCWD, path, NULL, 0) != 0)
        error_set_errno(&error, ERROR_FAILED, "cannot touch %s", path);
    return error ? command_fail(error) : EXIT_DONE;
}

static void say_saved(const json_t *job)
{
    command_say("job %" G_GINT64_FORMAT " counts as saved", client_integer(job, "id"));
}

static int run(int argc, char **argv)
{
    if (argc == 1)
        return mark_own_job(g_getenv("GPUAAS_CHECKPOINT_FILE"));
    bool json = false;
    JobId id = job_options_parse_id(
        argc, argv, "job",
        "Says that a running job has just saved its work, so that preempting it would lose little. "
        "Inside the job give no arguments: that needs no service."
        "\vExample:\n"
        "  gpuaas checkpoint 12",
        &json);
    g_autofree char *path = client_job_path(id, "/checkpoint");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = client_post(path, NULL, &error);
    return command_show(job, error, json, say_saved);
}

const Command cmd_checkpoint = {"checkpoint", "Report that a job has saved its work", run};
