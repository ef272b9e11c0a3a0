#include "forecast/forecast.h"

#include "forecast/future.h"

enum {
    /* The copy is made while the scheduler waits, and a future reaches no further than this. */
    MOST_WAITING_JOBS = 4000
};

struct Forecast {
    Engine *engine; /* stays in the present; each future copies it */
    Millis now;
    JobId newcomer;      /* or NO_ID */
    GArray *subjects;    /* by id */
    GHashTable *surveys; /* constraint -> Surveyed */
    bool is_abridged;
    int abandoned; /* atomic */
};

typedef struct {
    bool depends; /* on any node */
    bool allowed[];
} Surveyed;

/* The real filter reads live state. This one answers as that would in an empty cluster. The pods
 * that will replace running ones aren't known, and may go anywhere. */
static bool frozen_filter(void *surveys, int32_t constraint, NodeId node,
                          const Trial *trial G_GNUC_UNUSED)
{
    const Surveyed *surveyed = g_hash_table_lookup(surveys, GINT_TO_POINTER(constraint));
    return !surveyed || surveyed->allowed[node];
}

static const Surveyed *survey(Forecast *forecast, const Present *present, int32_t constraint)
{
    Surveyed *surveyed = g_hash_table_lookup(forecast->surveys, GINT_TO_POINTER(constraint));
    if (surveyed)
        return surveyed;
    surveyed = g_malloc0(sizeof *surveyed + present->node_count * sizeof(bool));
    for (NodeId node = 0; node < (NodeId)present->node_count; node++) {
        NodeAccess access = present->survey(present->survey_context, constraint, node);
        surveyed->allowed[node] = access != ACCESS_NEVER;
        surveyed->depends |= access == ACCESS_DEPENDS;
    }
    g_hash_table_insert(forecast->surveys, GINT_TO_POINTER(constraint), surveyed);
    return surveyed;
}

/* Returns whether the frozen filter may be wrong about the job. */
static bool freeze_constraints(Forecast *forecast, const Present *present, const JobSpec *spec)
{
    bool depends = false;
    for (size_t i = 0; i < spec->set_count; i++)
        if (spec->sets[i].constraint)
            depends |= survey(forecast, present, spec->sets[i].constraint)->depends;
    return depends;
}

/* Such a team may be stopped from starting jobs, at a time that depends on what it runs. */
static bool has_budget(const Catalog *catalog, TeamId team)
{
    for (; team != NO_ID; team = catalog_team(catalog, team)->parent)
        if (catalog_team(catalog, team)->budget.gpu_hours_milli)
            return true;
    return false;
}

Forecast *forecast_create(const Present *present, const JobSpec *newcomer)
{
    Forecast *forecast = g_new(Forecast, 1);
    *forecast =
        (Forecast){engine_copy_front(present->engine, MOST_WAITING_JOBS), present->now,
                   newcomer ? newcomer->id : NO_ID, g_array_new(FALSE, FALSE, sizeof(Subject)),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (newcomer)
        engine_submit(forecast->engine, newcomer, present->now);
    g_autoptr(GArray) outlines = engine_list_jobs(forecast->engine);
    for (guint i = 0; i < outlines->len; i++) {
        JobOutline outline = g_array_index(outlines, JobOutline, i);
        JobTraits traits = present->describe(present->context, outline.spec);
        Subject subject = {outline, traits.kind, traits.returns,
                           .has_budget = has_budget(present->catalog, outline.spec->team)};
        if (outline.state == JOB_WAITING)
            subject.depends_on_peers = freeze_constraints(forecast, present, outline.spec);
        g_array_append_val(forecast->subjects, subject);
        forecast->is_abridged |= outline.ends_front;
    }
    if (present->survey)
        engine_set_node_filter(forecast->engine, frozen_filter, forecast->surveys);
    return forecast;
}

void forecast_destroy(Forecast *forecast)
{
    if (!forecast)
        return;
    engine_destroy(forecast->engine);
    g_array_unref(forecast->subjects);
    g_hash_table_unref(forecast->surveys);
    g_free(forecast);
}

static void draw_runs(const Forecast *forecast, const Durations *durations, Subject *subject)
{
    const JobOutline *outline = &subject->outline;
    Millis age = outline->state == JOB_WAITING ? 0 : MAX(forecast->now - outline->started_at, 0);
    durations_draw(durations, &subject->kind, age, outline->spec->id, subject->runs, FUTURE_COUNT);
    for (size_t future = 0; future < FUTURE_COUNT; future++)
        subject->runs[future] = MIN(subject->runs[future], outline->spec->time_limit);
}

static void conclude(const Forecast *forecast, Subject *subject, Doubt doubt)
{
    Estimate *estimate = &subject->estimate;
    Millis median = estimate->expected_at;
    /* The real engine has not started it, so the frozen filter allows what the real one doesn't. */
    if (median == forecast->now && subject->depends_on_peers &&
        subject->outline.spec->id != forecast->newcomer) {
        *estimate = (Estimate){forecast->now, NEVER, NEVER, DOUBT_CONSTRAINTS};
        return;
    }
    estimate->expected_at = median < NEVER ? MIN(median, estimate->latest_at) : NEVER;
    estimate->doubt = median < NEVER ? DOUBT_NONE : doubt;
}

/* On a copy that has had its pass, since a newcomer may change things. */
static void find_latest_starts(Forecast *forecast)
{
    g_autoptr(Engine) settled = engine_copy(forecast->engine);
    engine_schedule(settled, forecast->now);
    for (guint i = 0; i < forecast->subjects->len; i++) {
        Subject *subject = &g_array_index(forecast->subjects, Subject, i);
        JobId id = subject->outline.spec->id;
        if (subject->is_asked && !subject->has_budget && !subject->depends_on_peers &&
            engine_job(settled, id).state == JOB_WAITING)
            subject->estimate.latest_at = engine_latest_start(settled, id, forecast->now);
    }
}

void forecast_run(Forecast *forecast, const Durations *durations, JobId only)
{
    GArray *subjects = forecast->subjects;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = &g_array_index(subjects, Subject, i);
        const JobOutline *outline = &subject->outline;
        subject->is_asked = outline->state == JOB_WAITING && !outline->spec->is_extra &&
                            (only == NO_ID || only == outline->spec->id);
        subject->estimate = (Estimate){forecast->now, NEVER, NEVER};
        draw_runs(forecast, durations, subject);
    }
    find_latest_starts(forecast);
    Doubt doubt = futures_play(forecast->engine, forecast->now, subjects, &forecast->abandoned);
    for (guint i = 0; i < subjects->len; i++)
        if (g_array_index(subjects, Subject, i).is_asked)
            conclude(forecast, &g_array_index(subjects, Subject, i), doubt);
}

void forecast_abandon(Forecast *forecast)
{
    g_atomic_int_set(&forecast->abandoned, 1);
}

bool forecast_is_abridged(const Forecast *forecast)
{
    return forecast->is_abridged;
}

const Estimate *forecast_estimate(const Forecast *forecast, JobId id)
{
    const Subject *subject = subject_find(forecast->subjects, id);
    return subject && subject->is_asked ? &subject->estimate : NULL;
}
