/* gpuaas simulate: replays jobs on a cluster under a policy, and sums up how each team fared; or
 * does so for several, and compares them. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/result.h"
#include "cli/simulate_arguments.h"
#include "cli/simulate_report.h"
#include "cli/simulate_study.h"
#include "sim/event_log.h"
#include "whatif/recorder.h"
#include "whatif/study_json.h"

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

/* ---- Running ---- */

/* Where the jobs have dates, a span counts from the first of them. */
static bool place_until(SimulateArguments *arguments, const Scenario *scenario, GError **error)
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

static bool simulate(const Variants *variants, const SimulateArguments *arguments, Results *results,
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
    return result_write(path, page);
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

static int run(int argc, char **argv)
{
    g_auto(SimulateArguments) arguments = simulate_arguments_parse(argc, argv);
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
