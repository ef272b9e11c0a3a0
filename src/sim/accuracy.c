#include "sim/accuracy.h"

#include <inttypes.h>

#include "base/order.h"
#include "forecast/forecast.h"

enum {
    RECENT_JOBS = 20
};

typedef struct {
    Millis waits[RECENT_JOBS];
    int64_t count;
} Recent;

typedef struct {
    Recent all;
    Recent waiters;
} TeamWaits;

typedef struct {
    bool is_estimated;
    bool is_known;
    bool has_started;
    Millis started_at; /* of its latest run */
    Millis latest_at;
    Millis guesses[GUESS_COUNT];
    Millis wait; /* until its first start */
} Entry;

struct Accuracy {
    const Scenario *scenario;
    int64_t every;
    Durations *durations;
    TeamWaits *teams;
    Entry *jobs;
    int64_t bounds;
    int64_t missed_bounds;
};

Accuracy *accuracy_create(const Scenario *scenario, int64_t every)
{
    Accuracy *accuracy = g_new(Accuracy, 1);
    *accuracy = (Accuracy){scenario, every, durations_create(),
                           g_new0(TeamWaits, catalog_team_count(scenario->catalog)),
                           g_new0(Entry, trace_job_count(scenario->trace))};
    return accuracy;
}

void accuracy_destroy(Accuracy *accuracy)
{
    if (!accuracy)
        return;
    durations_destroy(accuracy->durations);
    g_free(accuracy->teams);
    g_free(accuracy->jobs);
    g_free(accuracy);
}

static void recent_add(Recent *recent, Millis wait)
{
    recent->waits[recent->count++ % RECENT_JOBS] = wait;
}

static Millis recent_mean(const Recent *recent)
{
    Millis total = 0;
    for (size_t i = 0; i < RECENT_JOBS; i++)
        total += recent->waits[i];
    return total / CLAMP(recent->count, 1, RECENT_JOBS);
}

static JobKind kind_of(const Scenario *scenario, JobId id)
{
    const TraceJob *job = trace_job(scenario->trace, trace_whole_job(scenario->trace, id));
    char user[sizeof "-2147483648"];
    g_snprintf(user, sizeof user, "%" PRId32, job->user);
    return job_kind(catalog_team(scenario->catalog, job->team)->name, user, job->name,
                    job->replicas.count * job->replicas.each.gpu_milli, job->time_limit);
}

static JobTraits describe(const void *context, const JobSpec *spec)
{
    const Scenario *scenario = context;
    return (JobTraits){kind_of(scenario, spec->id),
                       spec->is_extra || trace_job(scenario->trace, spec->id)->requeue};
}

static void estimate(Accuracy *accuracy, const SimEvent *event)
{
    const Scenario *scenario = accuracy->scenario;
    Present present = {event->engine, scenario->catalog, .describe = describe, .context = scenario,
                       .now = event->time};
    g_autoptr(Forecast) forecast = forecast_create(&present, NULL);
    forecast_run(forecast, accuracy->durations, event->job);
    const Estimate *found = forecast_estimate(forecast, event->job);
    /* There is none beyond the front of a long queue. */
    Estimate estimate = found ? *found : (Estimate){event->time, NEVER, NEVER, DOUBT_TOO_FAR};
    const TeamWaits *team = &accuracy->teams[trace_job(scenario->trace, event->job)->team];
    Entry *entry = &accuracy->jobs[event->job];
    *entry = (Entry){true, !estimate.doubt, .latest_at = estimate.latest_at};
    entry->guesses[GUESS_TEAM_MEAN] = recent_mean(&team->all);
    entry->guesses[GUESS_WAITER_MEAN] = recent_mean(&team->waiters);
    entry->guesses[GUESS_FORECAST] =
        entry->is_known ? estimate.expected_at - event->time : entry->guesses[GUESS_TEAM_MEAN];
    accuracy->bounds += estimate.latest_at < NEVER;
}

static void end_first_wait(Accuracy *accuracy, const SimEvent *event)
{
    Entry *entry = &accuracy->jobs[event->job];
    accuracy->missed_bounds += entry->is_estimated && event->time > entry->latest_at;
    if (event->kind != SIM_START)
        return;
    const TraceJob *job = trace_job(accuracy->scenario->trace, event->job);
    entry->has_started = true;
    entry->wait = event->time - job->submit;
    recent_add(&accuracy->teams[job->team].all, entry->wait);
    if (entry->wait)
        recent_add(&accuracy->teams[job->team].waiters, entry->wait);
}

void accuracy_add(Accuracy *accuracy, const SimEvent *event)
{
    if (!sim_event_has_job(event))
        return;
    Entry *entry = &accuracy->jobs[event->job];
    bool ends_wait =
        event->kind == SIM_START || event->kind == SIM_GIVE_UP || event->kind == SIM_LEFT_WAITING;
    if (event->kind == SIM_WAIT && !entry->is_estimated && !entry->has_started &&
        event->job % accuracy->every == 0)
        estimate(accuracy, event);
    if (ends_wait && !entry->has_started)
        end_first_wait(accuracy, event);
    if (event->kind == SIM_START)
        entry->started_at = event->time;
    if (event->kind == SIM_FINISH) {
        JobKind kind = kind_of(accuracy->scenario, event->job);
        durations_learn(accuracy->durations, &kind, event->time - entry->started_at);
    }
}

static bool counts(const Entry *entry)
{
    return entry->is_estimated && entry->wait > 0;
}

static Score score(const Accuracy *accuracy, Guess guess, bool only_known)
{
    Score score = {0};
    double total = 0;
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(Millis));
    for (JobId id = 0; id < trace_job_count(accuracy->scenario->trace); id++) {
        const Entry *entry = &accuracy->jobs[id];
        if (!counts(entry) || (only_known && !entry->is_known))
            continue;
        Millis error = ABS(entry->guesses[guess] - entry->wait);
        g_array_append_val(errors, error);
        total += (double)error;
        score.close += error <= MINUTE_MS || error <= MIN(entry->guesses[guess], entry->wait);
    }
    if (!errors->len)
        return score;
    g_array_sort(errors, millis_compare);
    score.mean_error = (Millis)(total / errors->len);
    score.median_error = g_array_index(errors, Millis, errors->len / 2);
    return score;
}

Scores accuracy_scores(const Accuracy *accuracy)
{
    Scores scores = {.bounds = accuracy->bounds, .missed_bounds = accuracy->missed_bounds};
    for (JobId id = 0; id < trace_job_count(accuracy->scenario->trace); id++) {
        scores.jobs += counts(&accuracy->jobs[id]);
        scores.unknown += counts(&accuracy->jobs[id]) && !accuracy->jobs[id].is_known;
    }
    for (Guess guess = 0; guess < GUESS_COUNT; guess++) {
        scores.of_known[guess] = score(accuracy, guess, true);
        scores.of_all[guess] = score(accuracy, guess, false);
    }
    return scores;
}
