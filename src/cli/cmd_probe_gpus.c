/* The helper process behind gpus_discover() and the monitor: the only one that loads the driver's
 * library. */
#include <stdio.h>
#include <unistd.h>

#include "base/quantity.h"
#include "cli/command.h"
#include "local/gpus_list.h"
#include "local/gpus_probe.h"
#include "local/nvml.h"

enum {
    KEY_EVERY = 0x100
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Millis *interval = state->input;
    if (key != KEY_EVERY)
        return ARGP_ERR_UNKNOWN;
    if (!quantity_parse_duration(value, interval, NULL) || !*interval)
        argp_error(state, "--every needs a duration above 0, such as 1s");
    return 0;
}

/* The library prints some warnings on stdout, where they would spoil the reports. */
static FILE *take_stdout(GError **error)
{
    int real_stdout = dup(STDOUT_FILENO);
    FILE *out = real_stdout < 0 ? NULL : fdopen(real_stdout, "w");
    if (!out)
        error_set_errno(error, ERROR_FAILED, "cannot keep the output apart from the driver's");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return out;
}

/* Returns whether there were GPUs, and someone to hear of them. */
static bool report(FILE *out, const GArray *gpus, const GError *failure, int64_t start_us)
{
    g_autoptr(json_t) line = gpus_list_to_report(gpus, failure);
    json_object_set_new(line, "began_us", json_integer(start_us));
    json_dumpf(line, out, JSON_OUTPUT_FLAGS);
    fputc('\n', out);
    return fflush(out) == 0 && gpus;
}

static bool keep_reporting(FILE *out, Nvml *nvml, Millis interval)
{
    for (;;) {
        int64_t start_us = g_get_monotonic_time();
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) gpus = nvml_read_gpus(nvml, &error);
        bool is_reported = report(out, gpus, error, start_us);
        if (!is_reported || interval >= NEVER)
            return is_reported;
        gpus_probe_rest(start_us + interval * 1000 - g_get_monotonic_time());
    }
}

static int run(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"every", KEY_EVERY, "DURATION", 0, "Go on, with a line at each such interval"},
        {0},
    };
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Prints as JSON the GPUs that the NVIDIA driver reports, or why there are none."};
    Millis interval = NEVER;
    command_parse(&parser, argc, argv, &interval);

    g_autoptr(GError) error = NULL;
    FILE *out = take_stdout(&error);
    if (!out)
        return command_fail(error);
    Nvml *nvml = nvml_open(&error);
    bool is_reported = nvml ? keep_reporting(out, nvml, interval) : report(out, NULL, error, 0);
    nvml_close(nvml);
    fclose(out);
    return is_reported ? EXIT_DONE : EXIT_FAILED;
}

const Command cmd_probe_gpus = {.name = "probe-gpus", .run = run};
