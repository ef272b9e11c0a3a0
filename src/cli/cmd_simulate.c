/* gpuaas simulate: replays jobs on a cluster under a policy, and sums up how each team fared; or
 * does so for several, and compares them. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/hint_options.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/simulate_ledger.h"
#include "cli/simulate_report.h"
#include "cli/simulate_study.h"
#include "cli/simulate_variants.h"
#include "export/output.h"
#include "sim/event_log.h"
#include "whatif/recorder.h"
#include "whatif/study_json.h"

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

typedef struct {
    VariantChoices choices;
    LedgerOptions ledger;
    const char *events;
    const char *report;
    Millis until;
    int64_t estimate_every; /* or 0 */
    bool compare;
    bool json;
} Arguments;

/* All but the summary and the bar may be NULL. */
typedef struct {
    Summary *summary;
    ProgressBar *bar;
    EventLog *log;
    Accuracy *accuracy;
    Recorder *recorder;
} Observers;

typedef struct {
    Summary *summaries[MOST_SCENARIOS];
    Millis ends[MOST_SCENARIOS];
    Accuracy *accuracy; /* or NULL */
    Study *study;       /* or NULL */
    json_t *replay;     /* or NULL */
} Results;

/* ---- Arguments ---- */

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void check_output(const VariantChoices *choices, const char *option, const char *path,
                         const struct argp_state *state)
{
    const char *input = is_same_file(path, choices->jobs) ? "--jobs" : NULL;
    for (size_t i = 0; i < MOST_SCENARIOS; i++) {
        input = is_same_file(path, choices->policies[i]) ? "--policy" : input;
        input = is_same_file(path, choices->clusters[i].path) ? "--nodes" : input;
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
static void check_for_ledger(Arguments *arguments, const struct argp_state *state)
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

static void check_for_files(Arguments *arguments, const struct argp_state *state)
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

static void check_arguments(Arguments *arguments, const struct argp_state *state)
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
                              is_same_file(arguments->report, arguments->events)))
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
    Arguments *arguments = state->input;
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

/* ---- Running ---- */

/* Where the jobs have dates, a span counts from the first of them. */
static bool place_until(Arguments *arguments, const Scenario *scenario, GError **error)
{
    const char *text = arguments->ledger.until;
    const FileHints *hints = &arguments->choices.hints;
    const Trace *trace = scenario->trace;
    if (!text || arguments->choices.replay)
        return true;
    if (arguments->until != NEVER) {
        Millis first = NEVER;
        for (JobId id = 0; id < trace_job_count(trace); id++)
            first = MIN(first, trace_job(trace, id)->submit);
        arguments->until += trace_has_dates(trace) && arguments->until < CALENDAR_FROM ? first : 0;
        return true;
    }
    if (!trace_has_dates(trace))
        return error_set(error, ERROR_INPUT,
                         "the jobs have no dates; give --until a span such as 7d");
    GTimeZone *zone = hints->zone ? hints->zone : catalog_policy(scenario->catalog)->timezone;
    DateOrders orders = hints->date_order ? hints->date_order : DATE_ANY_ORDER;
    return date_read(text, orders, zone, &arguments->until) == 1 ||
           error_set(error, ERROR_INPUT, "write the date of --until as in 2030-01-31");
}

static void observe(void *context, const SimEvent *event)
{
    Observers *observers = context;
    summary_add(observers->summary, event);
    if (observers->accuracy)
        accuracy_add(observers->accuracy, event);
    if (observers->log)
        event_log_add(observers->log, event);
    if (observers->recorder)
        recorder_add(observers->recorder, event);
    if (event->kind == SIM_FINISH || event->kind == SIM_REJECT || event->kind == SIM_GIVE_UP)
        progress_step(observers->bar);
}

static void clear_results(Results *results)
{
    for (size_t i = 0; i < MOST_SCENARIOS; i++)
        summary_destroy(results->summaries[i]);
    g_clear_pointer(&results->accuracy, accuracy_destroy);
    study_destroy(results->study);
    json_decref(results->replay);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, clear_results)

static bool simulate(const Variants *variants, const Arguments *arguments, Results *results,
                     GError **error)
{
    const Scenario *first = variants->scenarios;
    g_autoptr(EventLog) log =
        arguments->events ? event_log_create(arguments->events, first, error) : NULL;
    if (arguments->events && !log)
        return false;
    if (arguments->estimate_every)
        results->accuracy = accuracy_create(first, arguments->estimate_every);
    const Replay *replay = arguments->choices.replay;
    Period period = replay ? replay_period(replay) : (Period){0};
    results->replay = replay ? replay_view(replay) : NULL;
    if (arguments->compare)
        results->study =
            study_create(first, variants->labels, variants->count,
                         replay ? &(Stretch){period.from, period.until} : NULL, arguments->until);
    ProgressBar *bar =
        progress_create(trace_job_count(first->trace) * (int64_t)variants->count, "jobs");
    for (size_t i = 0; i < variants->count; i++) {
        results->summaries[i] = summary_create(&variants->scenarios[i]);
        Observers observers = {results->summaries[i], bar, log, results->accuracy,
                               results->study ? recorder_create(results->study, i) : NULL};
        results->ends[i] =
            simulation_run(&variants->scenarios[i], arguments->until, observe, &observers);
        g_clear_pointer(&observers.recorder, recorder_finish);
    }
    if (results->study)
        study_conclude(results->study);
    progress_destroy(bar);
    return !log || event_log_flush(log, error);
}

/* ---- Results ---- */

/* The jobs file's name, and what was made of it unless that is plain. */
static char *describe_jobs(const Variants *variants)
{
    const char *layout = NULL;
    json_int_t rows = 0;
    json_int_t skipped = 0;
    if (json_unpack(variants->inputs[0]->account, "{ss sI sI}", "layout", &layout, "rows", &rows,
                    "skipped_rows", &skipped) != 0 ||
        (g_str_equal(layout, "gpuaas") && !skipped))
        return g_strdup(variants->jobs_label);
    return g_strdup_printf("%s (%s layout; %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT
                           " rows skipped)",
                           variants->jobs_label, layout, skipped, rows);
}

static json_t *summary_json(const Variants *variants, const Results *results, size_t index,
                            const Accuracy *accuracy)
{
    json_t *summary = simulate_report_json(&variants->scenarios[index], results->summaries[index],
                                           accuracy, results->ends[index]);
    if (variants->inputs[index]->account)
        json_object_set(summary, "input", variants->inputs[index]->account);
    return summary;
}

static void print_json(const Variants *variants, const Results *results)
{
    g_autoptr(json_t) report = summary_json(variants, results, 0, results->accuracy);
    if (results->study) {
        json_t *comparison = study_json(results->study);
        for (size_t i = 0; i < variants->count; i++)
            json_object_set_new(json_array_get(json_object_get(comparison, "scenarios"), i),
                                "summary", summary_json(variants, results, i, NULL));
        json_object_set_new(report, "comparison", comparison);
    }
    if (results->replay)
        json_object_set(report, "replay", results->replay);
    command_print_json(report);
}

static void print_text(const Variants *variants, const Results *results)
{
    g_autofree char *jobs = describe_jobs(variants);
    if (!g_str_equal(jobs, variants->jobs_label)) {
        print_line("Jobs from %s.", jobs);
        putchar('\n');
    }
    if (variants->count == 1)
        simulate_report_text(variants->scenarios, results->summaries[0], results->accuracy);
    if (variants->count == 1 && results->study)
        putchar('\n');
    if (results->study)
        simulate_study_print(results->study, results->summaries, results->replay);
}

static int write_page(const char *path, const Variants *variants, const Results *results)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_autofree char *jobs = describe_jobs(variants);
    page_add(page, results->study, jobs, results->replay);
    g_autoptr(GError) error = NULL;
    return output_write(path, page, &error) ? EXIT_DONE : command_fail(error);
}

/* Before a run that may be long. */
static bool check_writable(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "%s is a folder; give --report a file's name", path);
    return access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0 ||
           error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
}

static void clear_arguments(Arguments *arguments)
{
    replay_destroy(arguments->choices.replay);
    hints_clear(&arguments->choices.hints);
    ledger_options_clear(&arguments->ledger);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static int run(int argc, char **argv)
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
    g_auto(Arguments) arguments = {.choices.cluster_count = 1, .until = NEVER};
    client_parse(&PARSER, argc, argv, &arguments);
    g_autoptr(GError) error = NULL;
    if (arguments.report && !check_writable(arguments.report, &error))
        return command_fail(error);
    if (simulate_ledger_is_wanted(&arguments.ledger))
        arguments.choices.replay = simulate_ledger_read(&arguments.ledger, &error);
    if (error)
        return command_fail(error);
    g_autoptr(Variants) variants = variants_read(&arguments.choices);
    if (!variants)
        return EXIT_USAGE;
    g_auto(Results) results = {0};
    if (!place_until(&arguments, variants->scenarios, &error) ||
        !simulate(variants, &arguments, &results, &error))
        return command_fail(error);
    /* First, since printing into a pipe that is closed early ends the program. */
    int status = arguments.report ? write_page(arguments.report, variants, &results) : EXIT_DONE;
    if (arguments.json)
        print_json(variants, &results);
    else
        print_text(variants, &results);
    return status;
}

const Command cmd_simulate = {"simulate", "Replay jobs, and compare policies or clusters", run};
