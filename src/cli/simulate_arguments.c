#include "cli/simulate_arguments.h"

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/hint_options.h"
#include "export/output.h"

enum {
    POLICY = 256,
    NODES,
    JOBS,
    ADD_NODES,
    REMOVE_NODES,
    COMPARE,
    REPORT,
    EVENTS,
    UNTIL,
    ESTIMATES,
    JSON
};

static const struct argp_option OPTIONS[] = {
    {"policy", POLICY, "FILE", 0, "Teams and what they own (YAML); repeat it to compare"},
    {"nodes", NODES, "FILE", 0,
     "The cluster (CSV of name, model, gpus, ...; or from sinfo or kubectl); repeat it to compare"},
    {"jobs", JOBS, "FILE", 0,
     "The work (CSV of id, team, submit, duration, gpus, ...; or from sacct, Helios or openb)"},
    {"add-nodes", ADD_NODES, "NODES", 0,
     "Compare with the cluster and these further nodes: 2, 2xH100 or 2x8xH100"},
    {"remove-nodes", REMOVE_NODES, "NODES", 0, "Compare with the cluster less these nodes"},
    {"compare", COMPARE, NULL, 0,
     "Compare with every team alone on what it owns, as several scenarios always are"},
    {"report", REPORT, "FILE", 0, "Write the comparison to FILE, as one HTML page with charts"},
    {"events", EVENTS, "FILE", 0, "Write all that happens to FILE, as JSON Lines"},
    {"until", UNTIL, "TIME", 0,
     "Stop at this time on the jobs' clock, such as 7d or 2030-01-31; or the end of a recorded "
     "period"},
    {"estimates", ESTIMATES, "N", OPTION_ARG_OPTIONAL,
     "Estimate the start of each job that waits (or of one in N), and report the error"},
    {"json", JSON, NULL, 0, "Print the summary as JSON"},
    {0},
};

static void check_output(const VariantChoices *choices, const char *option, const char *path,
                         const struct argp_state *state)
{
    const char *input = output_is_same_file(path, choices->jobs) ? "--jobs" : NULL;
    for (size_t i = 0; i < MOST_SCENARIOS; i++) {
        input = output_is_same_file(path, choices->policies[i]) ? "--policy" : input;
        input = output_is_same_file(path, choices->clusters[i].path) ? "--nodes" : input;
    }
    if (input)
        argp_error(state, "%s would overwrite the %s file; name another", option, input);
}

static size_t count_one_more(size_t *count, const struct argp_state *state)
{
    if (*count == MOST_SCENARIOS)
        argp_error(state, "compare at most %d scenarios", MOST_SCENARIOS);
    return (*count)++;
}

/* What really ran comes first, as a policy and nodes with no file. */
static void check_for_ledger(SimulateArguments *arguments, const struct argp_state *state)
{
    VariantChoices *choices = &arguments->choices;
    if (choices->jobs)
        argp_error(state, "give --jobs or a period of the ledger, but not both");
    if (hints_need_jobs(&choices->hints))
        argp_error(state,
                   "--column, --fill, --unit, --header and --other-teams are for a --jobs file");
    if (arguments->ledger.moves && !choices->policy_count)
        argp_error(state, "--move gives jobs to the teams of another policy; add --policy FILE");
    if (simulate_ledger_owns_file(&arguments->ledger, arguments->report) ||
        simulate_ledger_owns_file(&arguments->ledger, arguments->events))
        argp_error(state, "that would overwrite the ledger; name another file");
    for (size_t i = count_one_more(&choices->policy_count, state); i; i--)
        choices->policies[i] = choices->policies[i - 1];
    choices->policies[0] = NULL;
    if (choices->clusters[0].path)
        for (size_t i = count_one_more(&choices->cluster_count, state); i; i--)
            choices->clusters[i] = choices->clusters[i - 1];
    choices->clusters[0].path = NULL;
    arguments->compare = true;
}

static void check_for_files(SimulateArguments *arguments, const struct argp_state *state)
{
    const VariantChoices *choices = &arguments->choices;
    const char *until = arguments->ledger.until;
    if (until && !quantity_parse_duration(until, &arguments->until, NULL) && !date_orders(until))
        argp_error(state, "--until needs a time such as 3600, 1h30m, 7d or 2030-01-31");
    const char *missing = !choices->policy_count       ? "--policy"
                          : !choices->clusters[0].path ? "--nodes"
                          : !choices->jobs             ? "--jobs"
                                                       : NULL;
    if (missing)
        argp_error(state, "%s FILE is required, unless --period or --state names a history",
                   missing);
}

static void check_arguments(SimulateArguments *arguments, const struct argp_state *state)
{
    const VariantChoices *choices = &arguments->choices;
    if (simulate_ledger_is_wanted(&arguments->ledger))
        check_for_ledger(arguments, state);
    else
        check_for_files(arguments, state);
    size_t count = choices->policy_count * choices->cluster_count;
    if (count > MOST_SCENARIOS)
        argp_error(state, "each policy on each cluster makes %zu scenarios; compare at most %d",
                   count, MOST_SCENARIOS);
    if (count > 1 && (arguments->events || arguments->estimate_every))
        argp_error(state, "%s is for one policy on one cluster",
                   arguments->events ? "--events" : "--estimates");
    check_output(choices, "--events", arguments->events, state);
    check_output(choices, "--report", arguments->report, state);
    if (arguments->report && (!g_strcmp0(arguments->report, arguments->events) ||
                              output_is_same_file(arguments->report, arguments->events)))
        argp_error(state, "--report and --events need a file each");
    arguments->compare |= count > 1 || arguments->report;
}

static void add_cluster(VariantChoices *choices, int key, const char *value,
                        const struct argp_state *state)
{
    bool is_first = key == NODES && !choices->clusters[0].path;
    ClusterChoice *cluster =
        &choices->clusters[is_first ? 0 : count_one_more(&choices->cluster_count, state)];
    g_autoptr(GError) error = NULL;
    if (key == NODES)
        cluster->path = value;
    else if (!node_change_parse(value, key == REMOVE_NODES, &cluster->change, &error))
        argp_error(state, "--%s-nodes: %s", key == ADD_NODES ? "add" : "remove", error->message);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    SimulateArguments *arguments = state->input;
    VariantChoices *choices = &arguments->choices;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &choices->hints;
        state->child_inputs[1] = &arguments->ledger;
        return 0;
    case POLICY:
        choices->policies[count_one_more(&choices->policy_count, state)] = value;
        return 0;
    case NODES:
    case ADD_NODES:
    case REMOVE_NODES:
        add_cluster(choices, key, value, state);
        return 0;
    case JOBS:
        if (choices->jobs)
            argp_error(state, "give --jobs once: scenarios are compared on the same jobs");
        choices->jobs = value;
        return 0;
    case COMPARE:
        arguments->compare = true;
        return 0;
    case REPORT:
        arguments->report = value;
        return 0;
    case EVENTS:
        arguments->events = value;
        return 0;
    case UNTIL:
        arguments->ledger.until = value;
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
        check_arguments(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

SimulateArguments simulate_arguments_parse(int argc, char **argv)
{
    static const struct argp_child CHILDREN[] = {
        {&HINT_PARSER, 0, "To read another program's file:", 1},
        {&SIMULATE_LEDGER_PARSER, 0, "To replay the service's own history in place of --jobs:", 2},
        {0}};
    static const struct argp PARSER = {
        OPTIONS, parse_option,
        "--policy FILE --nodes FILE --jobs FILE\n--period PERIOD [--state DIR] [--policy FILE]",
        "Replays jobs through the scheduler, and shows how each team fares. With several policies "
        "or clusters, it compares each policy on each cluster.\v"
        "Examples:\n"
        "  gpuaas simulate --policy examples/policy.yaml --nodes examples/nodes.csv \\\n"
        "      --jobs examples/synthetic-jobs.csv\n"
        "  gpuaas simulate --policy examples/policy.yaml --nodes examples/nodes.csv \\\n"
        "      --jobs examples/synthetic-month.csv --add-nodes 2xH100 --report out.html\n"
        "  gpuaas simulate --policy policy.yaml --nodes sinfo.txt --jobs sacct.txt\n"
        "  gpuaas simulate --period last-month --policy new.yaml --add-nodes 2",
        CHILDREN};
    SimulateArguments arguments = {.choices.cluster_count = 1, .until = NEVER};
    client_parse(&PARSER, argc, argv, &arguments);
    return arguments;
}

void simulate_arguments_clear(SimulateArguments *arguments)
{
    replay_destroy(arguments->choices.replay);
    hints_clear(&arguments->choices.hints);
    ledger_options_clear(&arguments->ledger);
}
