#include "service/estimates.h"

#include "service/clock.h"
#include "service/estimate_inputs.h"
#include "service/workers.h"

enum {
    PATIENCE_MS = 1000, /* of those who ask */
    FRESH_MS = 500,     /* while nothing changes */
    STALE_MS = 600000,
    /* After a forecast comes a rest, so many times as long as it took on either thread. */
    REST_PER_COPYING = 49,
    REST_PER_RUNNING = 4,
    LEAST_REST_MS = 20,
};

typedef struct {
    Forecast *forecast; /* or NULL */
    char *newcomer;     /* as estimate_inputs_key(), or NULL if it is for the real jobs */
    int64_t changes;    /* as they stood when it was begun */
    Millis begun;
    Millis made_at; /* on the wall clock */
} Result;

typedef struct {
    void (*done)(void *context);
    void *context;
} Asker;

/* Its times are monotonic. */
struct Estimates {
    Service *service;
    Workers *workers;
    Durations *durations; /* the worker's, while it runs */
    GArray *lessons;      /* of Lesson: what has ended meanwhile */
    int64_t changes;
    Result running;
    Result of_jobs;
    Result of_newcomer;
    bool is_slow; /* the last forecast took longer than anybody waits */
    Millis rest;
    Millis rests_until;  /* NEVER from a forecast's beginning until its askers have seen it */
    Millis ask_again_at; /* if the last answer was false, otherwise NEVER */
    GArray *askers;
    struct event *wake;
    bool is_closing;
};

static Millis ticks(void)
{
    return g_get_monotonic_time() / 1000;
}

static void result_clear(Result *result)
{
    forecast_destroy(result->forecast);
    g_free(result->newcomer);
    *result = (Result){0};
}

static void wake_askers(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Estimates *estimates = context;
    g_autoptr(GArray) askers = estimates->askers;
    estimates->askers = g_array_new(FALSE, FALSE, sizeof(Asker));
    for (guint i = 0; i < askers->len; i++)
        g_array_index(askers, Asker, i).done(g_array_index(askers, Asker, i).context);
}

static void learn_lessons(Estimates *estimates)
{
    for (guint i = 0; i < estimates->lessons->len; i++) {
        const Lesson *lesson = &g_array_index(estimates->lessons, Lesson, i);
        durations_learn(estimates->durations, &lesson->kind, lesson->duration);
    }
    g_array_set_size(estimates->lessons, 0);
}

static void run_forecast(void *context)
{
    Estimates *estimates = context;
    const Result *running = &estimates->running;
    Millis begun = ticks();
    forecast_run(running->forecast, estimates->durations, running->newcomer ? NEWCOMER_ID : NO_ID);
    estimates->rest += REST_PER_RUNNING * (ticks() - begun);
}

static void begin_rest(void *context)
{
    Estimates *estimates = context;
    estimates->rests_until = ticks() + estimates->rest;
}

static void finish_forecast(void *context)
{
    Estimates *estimates = context;
    Result *slot = estimates->running.newcomer ? &estimates->of_newcomer : &estimates->of_jobs;
    estimates->is_slow = ticks() - estimates->running.begun > PATIENCE_MS;
    result_clear(slot);
    *slot = estimates->running;
    estimates->running = (Result){0};
    if (estimates->is_closing)
        return;
    learn_lessons(estimates);
    wake_askers(-1, 0, estimates);
    service_settle(estimates->service, begin_rest, estimates);
}

static void begin_forecast(Estimates *estimates, const Record *newcomer, const char *key)
{
    Millis begun = ticks();
    Millis made_at = clock_now();
    estimates->running = (Result){estimate_inputs_copy(estimates->service, newcomer), g_strdup(key),
                                  estimates->changes, begun, made_at};
    estimates->rest = LEAST_REST_MS + REST_PER_COPYING * (ticks() - begun);
    estimates->rests_until = NEVER;
    workers_run(estimates->workers, run_forecast, finish_forecast, estimates);
}

void estimates_note_change(Estimates *estimates)
{
    estimates->changes++;
}

static void on_change(void *context, const Record *record)
{
    Estimates *estimates = context;
    estimates_note_change(estimates);
    estimate_inputs_note(estimates->lessons, record);
    if (!estimates->running.forecast)
        learn_lessons(estimates);
}

static void forget_last_answer(void *context)
{
    ((Estimates *)context)->ask_again_at = NEVER;
}

Estimates *estimates_create(Service *service, struct event_base *loop, GError **error)
{
    g_autoptr(GArray) lessons = estimate_inputs_recall(service_ledger(service), error);
    Workers *workers = lessons ? workers_create(loop, error) : NULL;
    if (!workers)
        return NULL;
    Estimates *estimates = g_new(Estimates, 1);
    *estimates = (Estimates){service,
                             workers,
                             durations_create(),
                             g_steal_pointer(&lessons),
                             .ask_again_at = NEVER,
                             .askers = g_array_new(FALSE, FALSE, sizeof(Asker)),
                             .wake = evtimer_new(loop, wake_askers, estimates)};
    learn_lessons(estimates);
    service_observe(service, (ServiceObserver){.on_change = on_change,
                                               .after_turn = forget_last_answer,
                                               .context = estimates});
    return estimates;
}

void estimates_destroy(Estimates *estimates)
{
    if (!estimates)
        return;
    estimates->is_closing = true;
    if (estimates->running.forecast)
        forecast_abandon(estimates->running.forecast);
    workers_destroy(estimates->workers);
    result_clear(&estimates->of_jobs);
    result_clear(&estimates->of_newcomer);
    durations_destroy(estimates->durations);
    g_array_unref(estimates->lessons);
    g_array_unref(estimates->askers);
    event_free(estimates->wake);
    g_free(estimates);
}

static Estimate unknown(Doubt doubt)
{
    return (Estimate){clock_now(), NEVER, NEVER, doubt};
}

static bool is_fresh(const Estimates *estimates, const Result *result)
{
    bool is_just_in = estimates->rests_until == NEVER && !estimates->running.forecast &&
                      result->begun == MAX(estimates->of_jobs.begun, estimates->of_newcomer.begun);
    return is_just_in ||
           (result->changes == estimates->changes && ticks() - result->begun < FRESH_MS);
}

static bool is_abridged(const Result *result)
{
    return result->forecast && forecast_is_abridged(result->forecast);
}

/* With so long a queue, one that is a little older is as good. */
static bool is_worth_waiting_for(const Estimates *estimates)
{
    const Result *latest = estimates->running.forecast ? &estimates->running : &estimates->of_jobs;
    return !estimates->is_slow && !is_abridged(latest);
}

/* `key` is NULL for a real job. Returns whether the estimate is as good as a new one would be. */
static bool look_up(const Estimates *estimates, const Record *record, const char *key,
                    Estimate *estimate)
{
    Engine *engine = scheduler_engine(service_scheduler(estimates->service));
    if (!key && (record->core != NO_ID || !engine_has_job(engine, record->id))) {
        *estimate = unknown(DOUBT_NOT_IN_LINE);
        return true;
    }
    const Result *result = key ? &estimates->of_newcomer : &estimates->of_jobs;
    const Estimate *found =
        result->forecast && !g_strcmp0(key, result->newcomer)
            ? forecast_estimate(result->forecast, key ? NEWCOMER_ID : record->id)
            : NULL;
    Estimate too_far = {result->made_at, NEVER, NEVER, DOUBT_TOO_FAR};
    if (!found && !key && is_abridged(result) && record->queued_at < result->made_at)
        found = &too_far;
    bool has_run_since = found && record->started_at < NEVER && record->started_at > found->made_at;
    if (!found || has_run_since || ticks() - result->begun > STALE_MS) {
        *estimate = unknown(DOUBT_BUSY);
        return false;
    }
    *estimate = *found;
    if (is_fresh(estimates, result))
        return true;
    /* What it assumed may have changed since. */
    estimate->latest_at = NEVER;
    return false;
}

Estimate estimates_peek(const Service *service, const Record *record)
{
    Estimate estimate;
    look_up(service_estimates(service), record, NULL, &estimate);
    return estimate;
}

bool estimates_ask(const Service *service, const Record *record, Estimate *estimate)
{
    Estimates *estimates = service_estimates(service);
    g_autofree char *key = record->id == NO_ID ? estimate_inputs_key(record) : NULL;
    if (look_up(estimates, record, key, estimate))
        return true;
    Millis now = ticks();
    if (estimates->rests_until <= now)
        begin_forecast(estimates, key ? record : NULL, key);
    if (!key && !is_worth_waiting_for(estimates))
        return true;
    Millis again_at = estimates->rests_until == NEVER ? now + 1 : estimates->rests_until;
    if (estimates->running.forecast)
        again_at = estimates->running.begun + PATIENCE_MS;
    if (again_at <= now || again_at > ticks() + PATIENCE_MS)
        return true;
    estimates->ask_again_at = again_at;
    return false;
}

void estimates_await(const Service *service, void (*done)(void *context), void *context)
{
    Estimates *estimates = service_estimates(service);
    if (estimates->ask_again_at == NEVER) {
        done(context);
        return;
    }
    Asker asker = {done, context};
    g_array_append_val(estimates->askers, asker);
    clock_set_timer(estimates->wake, clock_now() + estimates->ask_again_at - ticks() + 1);
    estimates->ask_again_at = NEVER;
}
