#include "replay/fidelity.h"

#include <inttypes.h>
#include <math.h>

#include "base/quantity.h"
#include "sim/explain.h"

/* What each verdict asks for. Gaps are added up over the teams, as parts of what happened. */
static const double CLOSE_STARTS = 0.9;
static const double CLOSE_WAITERS = 0.75;
static const double CLOSE_GPU_HOURS = 0.05;
static const double CLOSE_WAITS = 0.15;
static const double ROUGH_GPU_HOURS = 0.15;
static const double ROUGH_WAITS = 0.35;

enum {
    PART_OF_WAIT = 10 /* a start may also be off by one part in so many of the job's real wait */
};

typedef struct {
    Course course;
    Millis since;
    int64_t held_milli;
    bool is_waiting;
    bool has_started;
    bool is_rejected;
} Tracked;

typedef struct {
    const Scenario *scenario;
    Millis until;
    Tracked *jobs;
    char *first_rejection;
} Tracker;

typedef struct {
    int64_t jobs;
    Course actual;
    Course replayed;
} Totals;

/* The jobs that are off in one way, and the one that is furthest off. */
typedef struct {
    int64_t count;
    const char *worst;
    Millis gap;
} Misses;

typedef struct {
    int64_t jobs; /* that were not running at the start */
    int64_t on_time;
    int64_t waiters; /* of those jobs: waited beyond the tolerance, in fact or in the replay */
    int64_t waiters_on_time;
    Misses early;
    Misses late;
    Misses rejected;
} Starts;

Millis fidelity_default_tolerance(Period period)
{
    Millis hundredth = (period.until - period.from) / 100 / SECOND_MS * SECOND_MS;
    return CLAMP(hundredth, SECOND_MS, 5 * MINUTE_MS);
}

static void track(void *context, const SimEvent *event)
{
    Tracker *tracker = context;
    if (!sim_event_has_job(event) || event->kind == SIM_WAIT)
        return;
    Tracked *job = &tracker->jobs[event->job];
    SimEventKind kind = event->kind;
    Millis now =
        kind == SIM_LEFT_WAITING || kind == SIM_LEFT_RUNNING ? tracker->until : event->time;
    job->course.waited += job->is_waiting ? now - job->since : 0;
    job->course.gpu_hours += (double)job->held_milli / MILLI * (double)(now - job->since) / HOUR_MS;
    job->course.preemptions += kind == SIM_PREEMPT;
    job->course.first_start = job->has_started ? job->course.first_start : now;
    job->has_started |= kind == SIM_START;
    job->is_rejected |= kind == SIM_REJECT;
    job->is_waiting = kind == SIM_SUBMIT || kind == SIM_STOP;
    job->since = now;
    if (event->footprint.count || kind == SIM_STOP)
        job->held_milli = (int64_t)event->footprint.count * event->footprint.gpu_milli;
    if (kind == SIM_REJECT && !tracker->first_rejection)
        tracker->first_rejection = explain_message(tracker->scenario, event);
}

static void add_course(Course *sum, const Course *course)
{
    sum->waited += course->waited;
    sum->gpu_hours += course->gpu_hours;
    sum->preemptions += course->preemptions;
}

static void add_job(Totals *totals, const Wanted *wanted, const Tracked *tracked)
{
    totals->jobs++;
    add_course(&totals->actual, &wanted->course);
    add_course(&totals->replayed, &tracked->course);
}

static void add_miss(Misses *misses, const char *job, Millis gap)
{
    if (!misses->count++ || gap > misses->gap)
        *misses = (Misses){misses->count, job, gap};
}

static void add_start(Starts *starts, const TraceJob *job, const Course *actual,
                      const Tracked *tracked, Millis tolerance)
{
    Millis actual_wait = actual->first_start - job->submit;
    Millis gap = tracked->course.first_start - actual->first_start;
    bool is_on_time =
        !tracked->is_rejected && ABS(gap) <= MAX(tolerance, actual_wait / PART_OF_WAIT);
    bool waited = actual_wait + MAX(gap, 0) > tolerance;
    starts->jobs++;
    starts->on_time += is_on_time;
    starts->waiters += waited;
    starts->waiters_on_time += waited && is_on_time;
    if (tracked->is_rejected)
        add_miss(&starts->rejected, job->name, 0);
    else if (!is_on_time)
        add_miss(gap < 0 ? &starts->early : &starts->late, job->name, ABS(gap));
}

static json_t *view_course(const Course *sum, int64_t jobs)
{
    return json_pack("{so sf sI}", "mean_wait_s", json_seconds(sum->waited / MAX(jobs, 1)),
                     "gpu_hours", round(sum->gpu_hours * 1e6) / 1e6, "preemptions",
                     (json_int_t)sum->preemptions);
}

static json_t *view_totals(const char *team, const Totals *totals)
{
    return json_pack("{so sI so so}", "team", json_text(team), "jobs", (json_int_t)totals->jobs,
                     "actual", view_course(&totals->actual, totals->jobs), "replayed",
                     view_course(&totals->replayed, totals->jobs));
}

/* How far the teams' figures are off, all together. */
typedef struct {
    double gpu_hours;
    Millis waited;
} Gaps;

static bool is_within(Gaps gaps, const Totals *all, double of_gpu_hours, double of_waits,
                      Millis tolerance, const Starts *starts)
{
    /* Each start takes a moment that a replay doesn't have. */
    double noise = (double)(tolerance * MAX(starts->waiters, 1) + SECOND_MS * all->jobs);
    return gaps.gpu_hours <= of_gpu_hours * all->actual.gpu_hours &&
           (double)gaps.waited <= MAX(of_waits * (double)all->actual.waited, noise);
}

static const char *judge(const Starts *starts, Gaps gaps, const Totals *all, Millis tolerance)
{
    if (!is_within(gaps, all, ROUGH_GPU_HOURS, ROUGH_WAITS, tolerance, starts))
        return "poor";
    if (!is_within(gaps, all, CLOSE_GPU_HOURS, CLOSE_WAITS, tolerance, starts) ||
        (double)starts->on_time < CLOSE_STARTS * (double)starts->jobs ||
        (double)starts->waiters_on_time < CLOSE_WAITERS * (double)starts->waiters)
        return "rough";
    return starts->waiters || all->actual.preemptions ? "close" : "untested";
}

static const char *advise(const char *verdict)
{
    static const char *const ADVICE[][2] = {
        {"close", "A replay of what really ran comes close to what happened, so the comparison "
                  "should hold for work like this."},
        {"rough", "A replay of what really ran matches each team's totals roughly, but not single "
                  "jobs: trust only large differences."},
        {"untested",
         "Hardly a job had to wait in this period, so it doesn't show how well a replay "
         "predicts waits."},
        {"other-scheduler",
         "Another scheduler placed these jobs, so a gap to what happened is what "
         "gpuaas would have changed, and the replay cannot be checked."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ADVICE); i++)
        if (g_str_equal(verdict, ADVICE[i][0]))
            return ADVICE[i][1];
    return "A replay of what really ran is far from what happened: don't rely on this comparison.";
}

static void add_cause(json_t *causes, const Misses *misses, const char *how, const char *why)
{
    if (misses->count)
        json_array_append_new(causes, json_sprintf("jobs that start %s in the replay (%" PRId64
                                                   "; job %s by %s): %s.",
                                                   how, misses->count, misses->worst,
                                                   quantity_duration(misses->gap).text, why));
}

static json_t *list_causes(const Starts *starts, const char *rejection,
                           const Assumptions *assumptions)
{
    json_t *causes = json_array();
    add_cause(causes, &starts->early, "earlier",
              "a close call went the other way, or something that the ledger lacks held them back, "
              "such as a selector or a time when the service was down");
    add_cause(causes, &starts->late, "later",
              "the replay has placed or preempted other jobs differently, and they wait for those");
    if (starts->rejected.count)
        json_array_append_new(causes, json_sprintf("jobs that the replay rejects (%" PRId64
                                                   "), the first because %s.",
                                                   starts->rejected.count, rejection));
    g_autoptr(json_t) suspects = assumptions_list_suspects(assumptions);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(suspects); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(suspects, i)));
    if (text->len)
        json_array_append_new(causes, json_sprintf("what is assumed of %s.", text->str));
    return causes;
}

static json_t *view_teams(const Catalog *catalog, const Totals *teams, Gaps *gaps)
{
    json_t *list = json_array();
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++) {
        const Totals *team = &teams[id];
        gaps->gpu_hours += fabs(team->replayed.gpu_hours - team->actual.gpu_hours);
        gaps->waited += ABS(team->replayed.waited - team->actual.waited);
        if (team->jobs)
            json_array_append_new(list, view_totals(catalog_team(catalog, id)->name, team));
    }
    return list;
}

json_t *fidelity_measure(const Scenario *scenario, const GArray *wanted, Period period,
                         Millis tolerance, const Assumptions *assumptions)
{
    g_autofree Tracked *jobs = g_new0(Tracked, wanted->len);
    Tracker tracker = {scenario, period.until, jobs};
    simulation_run(scenario, period.until, track, &tracker);
    g_autofree char *rejection = tracker.first_rejection;

    g_autofree Totals *teams = g_new0(Totals, catalog_team_count(scenario->catalog));
    Totals all = {0};
    Starts starts = {0};
    for (guint i = 0; i < wanted->len; i++) {
        const Wanted *real = &g_array_index(wanted, Wanted, i);
        const TraceJob *job = trace_job(scenario->trace, i);
        add_job(&all, real, &jobs[i]);
        add_job(&teams[job->team], real, &jobs[i]);
        /* One that was running says something only if the replay can't start it. */
        if (!real->was_running || jobs[i].is_rejected ||
            jobs[i].course.first_start > job->submit + tolerance)
            add_start(&starts, job, &real->course, &jobs[i], tolerance);
    }
    Gaps gaps = {0};
    json_t *rows = view_teams(scenario->catalog, teams, &gaps);
    bool is_watched = assumptions->counts[ASSUMED_WATCHED];
    const char *verdict = is_watched ? "other-scheduler" : judge(&starts, gaps, &all, tolerance);
    bool has_gap = g_str_equal(verdict, "rough") || g_str_equal(verdict, "poor") ||
                   (!is_watched && starts.on_time < starts.jobs);
    return json_pack("{ss ss so s{sI sI sI sI} so so so}", "verdict", verdict, "summary",
                     advise(verdict), "tolerance_s", json_seconds(tolerance), "starts", "jobs",
                     (json_int_t)starts.jobs, "on_time", (json_int_t)starts.on_time, "waiters",
                     (json_int_t)starts.waiters, "waiters_on_time",
                     (json_int_t)starts.waiters_on_time, "teams", rows, "total",
                     view_totals(NULL, &all), "causes",
                     has_gap ? list_causes(&starts, rejection, assumptions) : json_array());
}
