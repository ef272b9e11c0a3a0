/* gpuaas pause and gpuaas resume: stop all preemption, and allow it again. */
#include "cli/client.h"
#include "cli/command.h"

static int ask(int argc, char **argv, const char *path, const char *help)
{
    bool json = client_parse_json_flag(argc, argv, help);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_post(path, NULL, &error);
    if (!answer)
        return command_fail(error);
    if (json)
        command_print_json(answer);
    else if (client_flag(answer, "paused"))
        command_say(
            "preemption is paused until 'gpuaas resume'; jobs that have had notice still stop");
    else
        command_say("preemption is on");
    return EXIT_DONE;
}

static int run_pause(int argc, char **argv)
{
    return ask(argc, argv, "/pause",
               "Stops all preemption until 'gpuaas resume', across restarts too. Jobs still start "
               "on idle GPUs, but owners wait for borrowers to finish. For admins."
               "\vExample:\n"
               "  gpuaas pause");
}

static int run_resume(int argc, char **argv)
{
    return ask(argc, argv, "/resume",
               "Allows preemption again after 'gpuaas pause'. For admins."
               "\vExample:\n"
               "  gpuaas resume");
}

const Command cmd_pause = {"pause", "Stop all preemption", run_pause};
const Command cmd_resume = {"resume", "Allow preemption again", run_resume};
