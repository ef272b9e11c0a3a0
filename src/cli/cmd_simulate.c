/* gpuaas simulate: replays jobs on a cluster under a policy, and sums up how each team fared. */
#include <sys/stat.h>

#include "base/quantity.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "cli/simulate_report.h"
#include "sim/event_log.h"

enum {
    POLICY = 256,
    NODES,
    JOBS,
    EVENTS,
    UNTIL,
    ESTIMATES,
    JSON
};

static const struct argp_option OPTIONS[] = {
    {"policy", POLICY, "FILE", 0, "Teams and what they own (YAML)"},
    {"nodes", NODES, "FILE", 0, "The cluster (CSV: name, model, gpus, ...)"},
    {"jobs", JOBS, "FILE", 0, "The work (CSV: id, team, submit, duration, gpus, ...)"},
    {"events", EVENTS, "FILE", 0, "Write all that happens to FILE, as JSON Lines"},
    {"until", UNTIL, "TIME", 0, "Stop at this time on the jobs' clock, such as 3600 or 7d"},
    {"estimates", ESTIMATES, "N", OPTION_ARG_OPTIONAL,
     "Estimate the start of each job that waits (or of one in N), and report the error"},
    {"json", JSON, NULL, 0, "Print the summary as JSON"},
    {0},
};

typedef struct {
    InputPaths paths;
    const char *events;
    Millis until;
    int64_t estimate_every; /* or 0 */
    bool json;
} Arguments;

typedef struct {
    Summary *summary;
    EventLog *log; /* or NULL */
    ProgressBar *bar;
    Accuracy *accuracy; /* or NULL */
} Observers;

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void check_paths(const Arguments *arguments, const struct argp_state *state)
{
    const struct {
        const char *option;
        const char *path;
    } inputs[] = {{"--policy", arguments->paths.policy},
                  {"--nodes", arguments->paths.nodes},
                  {"--jobs", arguments->paths.jobs}};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        if (!inputs[i].path)
            argp_error(state, "%s FILE is required", inputs[i].option);
        else if (arguments->events && is_same_file(arguments->events, inputs[i].path))
            argp_error(state, "--events would overwrite the %s file; name another",
                       inputs[i].option);
    }
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Arguments *arguments = state->input;
    switch (key) {
    case POLICY:
        arguments->paths.policy = value;
        return 0;
    case NODES:
        arguments->paths.nodes = value;
        return 0;
    case JOBS:
        arguments->paths.jobs = value;
        return 0;
    case EVENTS:
        arguments->events = value;
        return 0;
    case UNTIL:
        if (!quantity_parse_duration(value, &arguments->until, NULL))
            argp_error(state, "--until needs a time such as 3600, 1h30m or 7d");
        return 0;
    case ESTIMATES:
        if (!quantity_parse_integer(value ? value : "1", 1, UNLIMITED, &arguments->estimate_every,
                                    NULL))
            argp_error(state, "--estimates=N needs a whole number from 1");
        return 0;
    case JSON:
        arguments->json = true;
        return 0;
    case ARGP_KEY_END:
        check_paths(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void observe(void *context, const SimEvent *event)
{
    Observers *observers = context;
    summary_add(observers->summary, event);
    if (observers->accuracy)
        accuracy_add(observers->accuracy, event);
    if (observers->log)
        event_log_add(observers->log, event);
    if (event->kind == SIM_FINISH || event->kind == SIM_REJECT || event->kind == SIM_GIVE_UP)
        progress_step(observers->bar);
}

static bool simulate(const Scenario *scenario, const Arguments *arguments, GError **error)
{
    g_autoptr(EventLog) log =
        arguments->events ? event_log_create(arguments->events, scenario, error) : NULL;
    if (arguments->events && !log)
        return false;
    g_autoptr(Summary) summary = summary_create(scenario);
    g_autoptr(Accuracy) accuracy =
        arguments->estimate_every ? accuracy_create(scenario, arguments->estimate_every) : NULL;
    Observers observers = {summary, log, progress_create(trace_job_count(scenario->trace), "jobs"),
                           accuracy};
    Millis ended_at = simulation_run(scenario, arguments->until, observe, &observers);
    progress_destroy(observers.bar);
    if (log && !event_log_flush(log, error))
        return false;
    if (arguments->json)
        simulate_report_json(scenario, summary, accuracy, ended_at);
    else
        simulate_report_text(scenario, summary, accuracy);
    return true;
}

static int run(int argc, char **argv)
{
    static const struct argp PARSER = {
        OPTIONS, parse_option, "--policy FILE --nodes FILE --jobs FILE",
        "Replays jobs through the scheduler, and shows how each team fares.\v"
        "Example:\n"
        "  gpuaas simulate --policy examples/policy.yaml --nodes examples/nodes.csv \\\n"
        "      --jobs examples/synthetic-jobs.csv"};
    Arguments arguments = {.until = NEVER};
    command_parse(&PARSER, argc, argv, &arguments);
    g_autoptr(Inputs) inputs = inputs_read(&arguments.paths);
    if (!inputs)
        return EXIT_USAGE;
    Scenario scenario = {inputs->catalog, inputs->cluster, inputs->trace};
    g_autoptr(GError) error = NULL;
    return simulate(&scenario, &arguments, &error) ? EXIT_DONE : command_fail(error);
}

const Command cmd_simulate = {"simulate", "Replay jobs on a cluster under a policy", run};
