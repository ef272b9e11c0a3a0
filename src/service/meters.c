#include "service/meters.h"

#include "base/order.h"
#include "policy/words.h"
#include "service/access.h"
#include "service/clock.h"

#define UNDECLARED "(undeclared)"

static const double WAIT_BOUNDS_S[] = {1, 10, 30, 60, 150, 300, 900, 3600, 14400, 86400, 0};
static const double TURN_BOUNDS_S[] = {0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 0};
static const ReasonCode PREEMPTIONS[] = {REASON_RECLAIM, REASON_PRIORITY, REASON_YIELD,
                                         REASON_REBALANCE, REASON_BOOKING};

typedef struct {
    int64_t submitted;
    int64_t ended[STATE_CANCELLED + 1];
    int64_t preempted[G_N_ELEMENTS(PREEMPTIONS)];
    Histogram waits;
    Histogram owner_waits;
} TeamMeter;

/* Of a waiting job. */
typedef struct {
    JobId job;
    Millis owed_since; /* or NEVER */
} Wait;

struct Meters {
    Service *service;
    Millis started_at;
    GTree *teams;      /* of TeamMeter, by label */
    GHashTable *waits; /* by job */
    Histogram turns;
    int64_t turn_began_us;
};

const char *meters_team_label(const Service *service, const char *team)
{
    const Catalog *catalog = scheduler_catalog(service_scheduler(service));
    TeamId id = team ? catalog_find_team(catalog, team, NULL) : NO_ID;
    return id != NO_ID && access_team_is_declared(catalog_team(catalog, id)) ? team : UNDECLARED;
}

static TeamMeter *meter_of(Meters *meters, const char *team)
{
    const char *label = meters_team_label(meters->service, team);
    TeamMeter *meter = g_tree_lookup(meters->teams, label);
    if (!meter) {
        meter = g_new(TeamMeter, 1);
        *meter = (TeamMeter){.waits = {WAIT_BOUNDS_S}, .owner_waits = {WAIT_BOUNDS_S}};
        g_tree_insert(meters->teams, g_strdup(label), meter);
    }
    return meter;
}

static Wait *wait_of(Meters *meters, JobId job)
{
    Wait *wait = g_hash_table_lookup(meters->waits, &job);
    if (!wait) {
        wait = g_new(Wait, 1);
        *wait = (Wait){job, .owed_since = NEVER};
        g_hash_table_insert(meters->waits, &wait->job, wait);
    }
    return wait;
}

static bool is_owed(Engine *engine, const Record *record)
{
    if (!engine_has_job(engine, record->id))
        return false;
    JobStatus status = engine_job(engine, record->id);
    ReasonCode obstacle = status.ownership.code;
    return obstacle == REASON_PLACE_NOT_AVAILABLE || obstacle == REASON_PAUSED ||
           (obstacle == REASON_NONE && status.has_place);
}

Millis meters_owed_since(Meters *meters, const Record *record)
{
    Wait *wait = wait_of(meters, record->id);
    if (!is_owed(scheduler_engine(service_scheduler(meters->service)), record))
        wait->owed_since = NEVER;
    else if (wait->owed_since == NEVER)
        wait->owed_since = clock_now();
    return wait->owed_since;
}

static void on_wait(void *meters, const Record *record)
{
    meters_owed_since(meters, record);
}

static double seconds_between(Millis from, Millis until)
{
    return from < until ? (double)(until - from) / SECOND_MS : 0;
}

static void count_start(Meters *meters, TeamMeter *meter, const Record *record, Millis at)
{
    const Wait *wait = wait_of(meters, record->id);
    histogram_observe(&meter->waits, seconds_between(record->queued_at, at));
    if (record->tier == TIER_GUARANTEED || wait->owed_since != NEVER)
        histogram_observe(&meter->owner_waits, seconds_between(wait->owed_since, at));
}

static void on_event(void *context, const Record *record, const Event *event)
{
    Meters *meters = context;
    TeamMeter *meter = meter_of(meters, record->team);
    if (g_str_equal(event->kind, "submitted")) {
        meter->submitted++;
    } else if (g_str_equal(event->kind, "started")) {
        count_start(meters, meter, record, event->at);
    } else if (g_str_equal(event->kind, "ended")) {
        meter->ended[record->state]++;
    } else if (g_str_equal(event->kind, "preempted")) {
        for (size_t i = 0; i < G_N_ELEMENTS(PREEMPTIONS); i++)
            meter->preempted[i] += !g_strcmp0(event->reason, words_reason_code(PREEMPTIONS[i]));
    }
}

static void on_change(void *context, const Record *record)
{
    Meters *meters = context;
    if (record->state != STATE_WAITING)
        g_hash_table_remove(meters->waits, &record->id);
}

static bool before_turn(void *context)
{
    Meters *meters = context;
    meters->turn_began_us = g_get_monotonic_time();
    return true;
}

static void after_turn(void *context)
{
    Meters *meters = context;
    histogram_observe(&meters->turns,
                      (double)(g_get_monotonic_time() - meters->turn_began_us) / G_USEC_PER_SEC);
}

Meters *meters_create(Service *service)
{
    Meters *meters = g_new(Meters, 1);
    *meters = (Meters){service, clock_now(), g_tree_new_full(name_compare, NULL, g_free, g_free),
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                       .turns = {TURN_BOUNDS_S}};
    service_observe(
        service, (ServiceObserver){on_event, on_change, meters, on_wait, before_turn, after_turn});
    return meters;
}

void meters_destroy(Meters *meters)
{
    if (!meters)
        return;
    g_tree_destroy(meters->teams);
    g_hash_table_unref(meters->waits);
    g_free(meters);
}

static gboolean expose_submitted(void *team, void *meter, void *out)
{
    exposition_add(out, LABELS("team", team), (double)((TeamMeter *)meter)->submitted);
    return FALSE;
}

static gboolean expose_ended(void *team, void *meter, void *out)
{
    for (RecordState state = STATE_SUCCEEDED; state <= STATE_CANCELLED; state++)
        exposition_add(out, LABELS("team", team, "state", record_state_name(state)),
                       (double)((TeamMeter *)meter)->ended[state]);
    return FALSE;
}

static gboolean expose_preempted(void *team, void *meter, void *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PREEMPTIONS); i++)
        exposition_add(out, LABELS("team", team, "reason", words_reason_code(PREEMPTIONS[i])),
                       (double)((TeamMeter *)meter)->preempted[i]);
    return FALSE;
}

static gboolean expose_waits(void *team, void *meter, void *out)
{
    exposition_add_histogram(out, LABELS("team", team), &((TeamMeter *)meter)->waits);
    return FALSE;
}

static gboolean expose_owner_waits(void *team, void *meter, void *out)
{
    exposition_add_histogram(out, LABELS("team", team), &((TeamMeter *)meter)->owner_waits);
    return FALSE;
}

void meters_expose(Meters *meters, Exposition *out)
{
    static const struct {
        const char *name;
        const char *type;
        const char *help;
        GTraverseFunc expose;
    } FAMILIES[] = {
        {"gpuaas_jobs_submitted_total", "counter", "Jobs that were accepted.", expose_submitted},
        {"gpuaas_jobs_ended_total", "counter", "Jobs that have ended.", expose_ended},
        {"gpuaas_preemptions_total", "counter", "Notices of preemption, by the victim's team.",
         expose_preempted},
        {"gpuaas_wait_seconds", "histogram", "Time in the queue before each start.", expose_waits},
        {"gpuaas_owner_wait_seconds", "histogram",
         "Time to each start from when the job fitted within its team's unused guarantee.",
         expose_owner_waits},
    };
    /* A series that starts at 0 shows its first increase. */
    const Policy *policy = service_policy(meters->service);
    for (TeamId team = 0; team < (TeamId)policy->teams->len; team++)
        meter_of(meters, policy_team(policy, team)->name);
    if (!policy->path)
        meter_of(meters, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++) {
        exposition_declare(out, FAMILIES[i].name, FAMILIES[i].type, FAMILIES[i].help);
        g_tree_foreach(meters->teams, FAMILIES[i].expose, out);
    }
    exposition_declare(out, "gpuaas_turn_duration_seconds", "histogram",
                       "Time to decide and to make the decisions durable.");
    exposition_add_histogram(out, NULL, &meters->turns);
    exposition_gauge(out, "gpuaas_start_time_seconds", "When the service started, since 1970.",
                     (double)meters->started_at / SECOND_MS);
}
