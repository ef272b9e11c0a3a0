/* The helper process behind gpus_discover(): the only one that loads the driver's library. */
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "local/gpus_list.h"
#include "local/nvml.h"

/* The library prints some warnings on stdout, where they would spoil the report. */
static GArray *read_gpus_with_stdout_diverted(GError **error)
{
    int real_stdout = dup(STDOUT_FILENO);
    if (real_stdout < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot keep the output apart from the driver's");
        return NULL;
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    GArray *gpus = nvml_read_gpus(error);
    fflush(stdout);
    dup2(real_stdout, STDOUT_FILENO);
    close(real_stdout);
    return gpus;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        .doc = "Prints as JSON the GPUs that the NVIDIA driver reports, or why there are none.",
    };
    command_parse(&parser, argc, argv, NULL);

    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) gpus = read_gpus_with_stdout_diverted(&error);
    g_autoptr(json_t) report = gpus_list_to_report(gpus, error);
    command_print_json(report);
    return gpus ? EXIT_DONE : EXIT_FAILED;
}

const Command cmd_probe_gpus = {.name = "probe-gpus", .run = run};
