/* A run's summary as a table for a person, or as JSON. */
#include "cli/simulate_report.h"

#include <inttypes.h>
#include <math.h>

#include "base/quantity.h"
#include "cli/accuracy_report.h"
#include "cli/print.h"
#include "cli/table.h"

static double lost_percent(const Figures *figures)
{
    double held = figures->guaranteed_gpu_hours + figures->borrowed_gpu_hours;
    return held > 0 ? 100 * figures->lost_gpu_hours / held : 0;
}

static const char *outcome(const Setback *setback)
{
    return setback->rejected ? "rejected" : "unfinished";
}

static void add_row(Table *table, const char *name, Figures figures)
{
    table_add(table, "%s", name);
    table_add(table, "%" PRId64, figures.jobs);
    table_add(table, "%" PRId64, figures.finished);
    table_add(table, "%s", figures.finished ? quantity_duration(figures.mean_wait).text : "-");
    table_add(table, "%s", figures.finished ? quantity_duration(figures.p99_wait).text : "-");
    table_add(table, "%.1f", figures.guaranteed_gpu_hours);
    table_add(table, "%.1f", figures.borrowed_gpu_hours);
    table_add(table, "%" PRId64, figures.preemptions);
    table_add(table, "%.1f", figures.lost_gpu_hours);
}

static void print_setback(const Scenario *scenario, const Setback *setback)
{
    const char *example = trace_job(scenario->trace, setback->example)->name;
    if (setback->count == 1)
        print_line("Job %s %s (%s): %s.", example, outcome(setback), setback->code,
                   setback->message);
    else
        print_line("%" PRId64 " jobs %s (%s), such as %s: %s.", setback->count, outcome(setback),
                   setback->code, example, setback->message);
}

void simulate_report_setbacks(const Scenario *scenario, const Summary *summary, int indent)
{
    const GArray *setbacks = summary_setbacks(summary);
    for (guint i = 0; i < setbacks->len; i++) {
        printf("%*s", indent, "");
        print_setback(scenario, &g_array_index(setbacks, Setback, i));
    }
}

void simulate_report_text(const Scenario *scenario, Summary *summary, const Accuracy *accuracy)
{
    g_autoptr(Table) table =
        table_create((const char *[]){"TEAM", ">JOBS", ">FINISHED", ">MEAN WAIT", ">P99 WAIT",
                                      ">OWNED", ">BORROWED", ">PREEMPTIONS", ">LOST", NULL});
    for (TeamId team = 0; team < (TeamId)catalog_team_count(scenario->catalog); team++)
        if (team != catalog_policy(scenario->catalog)->each_user)
            add_row(table, catalog_team(scenario->catalog, team)->name,
                    summary_figures(summary, team));
    Figures total = summary_figures(summary, NO_ID);
    add_row(table, "TOTAL", total);
    table_print(table);
    putchar('\n');
    print_line("OWNED, BORROWED and LOST are GPU-hours. Preemptions cost %.2f%% of those used.",
               lost_percent(&total));
    simulate_report_setbacks(scenario, summary, 0);
    if (accuracy)
        accuracy_report_text(accuracy);
}

static json_t *rounded(double value)
{
    return json_real(round(value * MILLI) / MILLI);
}

static json_t *figures_json(Figures figures)
{
    json_t *object = json_object();
    json_object_set_new(object, "jobs", json_integer(figures.jobs));
    json_object_set_new(object, "finished", json_integer(figures.finished));
    json_object_set_new(object, "rejected", json_integer(figures.rejected));
    json_object_set_new(object, "unfinished", json_integer(figures.unfinished));
    json_object_set_new(object, "mean_wait_s", json_milli(figures.mean_wait));
    json_object_set_new(object, "p99_wait_s", json_milli(figures.p99_wait));
    json_object_set_new(object, "guaranteed_gpu_hours", rounded(figures.guaranteed_gpu_hours));
    json_object_set_new(object, "borrowed_gpu_hours", rounded(figures.borrowed_gpu_hours));
    json_object_set_new(object, "preemptions", json_integer(figures.preemptions));
    json_object_set_new(object, "lost_gpu_hours", rounded(figures.lost_gpu_hours));
    json_object_set_new(object, "lost_percent", rounded(lost_percent(&figures)));
    return object;
}

static json_t *teams_json(const Catalog *catalog, Summary *summary)
{
    json_t *teams = json_array();
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++) {
        if (id == catalog_policy(catalog)->each_user)
            continue;
        json_t *team = json_pack("{ss}", "name", catalog_team(catalog, id)->name);
        json_object_update_new(team, figures_json(summary_figures(summary, id)));
        json_array_append_new(teams, team);
    }
    return teams;
}

static json_t *setbacks_json(const Trace *trace, const GArray *setbacks)
{
    json_t *list = json_array();
    for (guint i = 0; i < setbacks->len; i++) {
        const Setback *setback = &g_array_index(setbacks, Setback, i);
        json_array_append_new(list,
                              json_pack("{ss ss sI ss so}", "outcome", outcome(setback), "reason",
                                        setback->code, "jobs", (json_int_t)setback->count,
                                        "example", trace_job(trace, setback->example)->name,
                                        "message", json_text(setback->message)));
    }
    return list;
}

json_t *simulate_report_json(const Scenario *scenario, Summary *summary, const Accuracy *accuracy,
                             Millis ended_at)
{
    json_t *report = figures_json(summary_figures(summary, NO_ID));
    json_object_set_new(report, "end_time_s", json_milli(ended_at));
    json_object_set_new(report, "teams", teams_json(scenario->catalog, summary));
    json_object_set_new(report, "not_finished",
                        setbacks_json(scenario->trace, summary_setbacks(summary)));
    if (accuracy)
        json_object_set_new(report, "estimates", accuracy_report_json(accuracy));
    return report;
}
