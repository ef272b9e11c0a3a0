/* gpuaas run: waits for GPUs, and runs a command on them in this terminal. */
#include "cli/foreground.h"
#include "cli/job_options.h"

static int run(int argc, char **argv)
{
    JobOptions options = job_options_parse(
        argc, argv, true,
        "Waits for GPUs, and runs a command on them in this terminal.\v" FOREGROUND_EXIT_HELP
        "\n\nExamples:\n"
        "  gpuaas run --gpus 2 -- python train.py\n"
        "  gpuaas run --gpus 0.25 --time-limit 1h -- python eval.py");
    g_autoptr(json_t) request = options.request;
    return options.dry_run ? job_options_dry_run(&options)
                           : foreground_run(request, options.command);
}

const Command cmd_run = {"run", "Run a command on GPUs, in this terminal", run};
