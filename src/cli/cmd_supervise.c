/* gpuaas supervise ID: what the service starts for each submitted job. The id is only there to be
 * seen in a list of processes. */
#include <sys/prctl.h>

#include "cli/command.h"
#include "local/spawn.h"
#include "local/supervisor.h"

static int run(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    prctl(PR_SET_NAME, "gpuaas-job");
    g_autoptr(Terms) terms = NULL;
    g_autoptr(Launch) launch = NULL;
    g_autoptr(GError) error = NULL;
    if (!spawn_await_release(&terms, &launch, &error) ||
        !supervisor_run_detached(terms, launch, &error))
        return command_fail(error);
    return EXIT_DONE;
}

const Command cmd_supervise = {"supervise", NULL, run};
