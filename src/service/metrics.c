#include "service/metrics.h"

#include "policy/words.h"
#include "service/clock.h"
#include "service/meters.h"
#include "service/status_view.h"
#include "service/webhooks.h"

typedef enum {
    POOL_GPUS,
    POOL_HEALTHY,
    POOL_PROMISED,
    OWNED,
    ALLOCATED,
    MEASURED,
    BUSY,
    IDLE,
    JOBS,
    WAITING_GPUS,
    WAITING_REASONS,
    LONGEST_WAIT,
    LONGEST_OWNER_WAIT,
    BUDGET,
    OVERDUE,
    GAUGE_COUNT,
} GaugeId;

static const struct {
    const char *name;
    const char *help;
    const char *labels[3];
    bool takes_most; /* of what is put in; otherwise their sum */
} GAUGES[] = {
    [POOL_GPUS] = {"gpuaas_gpus", "GPUs, healthy or not.", {"model"}},
    [POOL_HEALTHY] = {"gpuaas_healthy_gpus", "GPUs that can be used.", {"model"}},
    [POOL_PROMISED] = {"gpuaas_promised_gpus", "The sum of all guarantees.", {"model"}},
    [OWNED] = {"gpuaas_owned_gpus", "GPUs that a team owns now.", {"team", "model"}},
    [ALLOCATED] = {"gpuaas_allocated_gpus", "GPUs that jobs hold.", {"team", "model", "tier"}},
    [MEASURED] = {"gpuaas_measured_gpus", "Held GPUs whose utilisation is known.", {"team"}},
    [BUSY] = {"gpuaas_busy_gpus", "Measured GPUs, times their job's utilisation.", {"team"}},
    [IDLE] = {"gpuaas_idle_gpus", "GPUs of jobs that have been found idle.", {"team"}},
    [JOBS] = {"gpuaas_jobs", "Jobs that have not ended.", {"team", "state"}},
    [WAITING_GPUS] = {"gpuaas_waiting_gpus", "GPUs that waiting jobs ask for.", {"team"}},
    [WAITING_REASONS] = {"gpuaas_waiting_jobs", "Waiting jobs, by why they wait.", {"reason"}},
    [LONGEST_WAIT] = {"gpuaas_longest_wait_seconds",
                      "Time since the oldest waiting job joined the queue.",
                      {"team"},
                      true},
    [LONGEST_OWNER_WAIT] = {"gpuaas_longest_owner_wait_seconds",
                            "The longest that a job now waits for GPUs which its team owns.",
                            {"team"},
                            true},
    [BUDGET] = {"gpuaas_budget_used_ratio", "The part of this period's budget used.", {"team"}},
    [OVERDUE] = {"gpuaas_overdue_stop_seconds",
                 "The longest that a stopping job is now past its deadline.",
                 {NULL},
                 true},
};

/* The values of its labels, of which the last may be NULL, and its number. */
typedef struct {
    const char *labels[3];
    double value;
} Sample;

typedef struct {
    Service *service;
    const Catalog *catalog;
    Engine *engine;
    Millis now;
    GTree *samples[GAUGE_COUNT];
} Scrape;

static int compare_samples(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    const Sample *first = a;
    const Sample *second = b;
    int order = 0;
    for (size_t i = 0; !order && i < G_N_ELEMENTS(first->labels); i++)
        order = g_strcmp0(first->labels[i], second->labels[i]);
    return order;
}

static void put(Scrape *scrape, GaugeId gauge, Sample sample)
{
    Sample *known = g_tree_lookup(scrape->samples[gauge], &sample);
    if (!known) {
        known = g_memdup2(&sample, sizeof sample);
        g_tree_insert(scrape->samples[gauge], known, known);
    } else if (GAUGES[gauge].takes_most) {
        known->value = MAX(known->value, sample.value);
    } else {
        known->value += sample.value;
    }
}

static void survey_pool(Scrape *scrape, PoolId id)
{
    const char *model = catalog_pool_name(scrape->catalog, id);
    PoolStatus pool = engine_pool(scrape->engine, id);
    put(scrape, POOL_GPUS, (Sample){{model}, (double)pool.gpus});
    put(scrape, POOL_HEALTHY, (Sample){{model}, (double)pool.healthy_gpus});
    put(scrape, POOL_PROMISED, (Sample){{model}, (double)pool.promised_gpus});
}

/* A chart shows 0 better than no series. */
static void put_zeros(Scrape *scrape, const char *team)
{
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scrape->catalog); pool++) {
        const char *model = catalog_pool_name(scrape->catalog, pool);
        put(scrape, OWNED, (Sample){{team, model}});
        put(scrape, ALLOCATED, (Sample){{team, model, words_tier(TIER_GUARANTEED)}});
        put(scrape, ALLOCATED, (Sample){{team, model, words_tier(TIER_BORROWED)}});
    }
    for (RecordState state = STATE_WAITING; state <= STATE_STOPPING; state++)
        put(scrape, JOBS, (Sample){{team, record_state_name(state)}});
    static const GaugeId BY_TEAM[] = {MEASURED,     BUSY,         IDLE,
                                      WAITING_GPUS, LONGEST_WAIT, LONGEST_OWNER_WAIT};
    for (size_t i = 0; i < G_N_ELEMENTS(BY_TEAM); i++)
        put(scrape, BY_TEAM[i], (Sample){{team}});
}

static void survey_team(Scrape *scrape, TeamId id)
{
    const PolicyTeam *terms = catalog_team(scrape->catalog, id);
    const char *team = meters_team_label(scrape->service, terms->name);
    put_zeros(scrape, team);
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scrape->catalog); pool++)
        put(scrape, OWNED,
            (Sample){{team, catalog_pool_name(scrape->catalog, pool)},
                     (double)engine_team(scrape->engine, id, pool).owned_gpus});
    if (!terms->budget.gpu_hours_milli)
        return;
    const Spending *spending = scheduler_spending(service_scheduler(scrape->service));
    double spent = budgets_status(spending_budgets(spending), id, scrape->now).spent_gpu_hours;
    put(scrape, BUDGET, (Sample){{team}, spent * MILLI / (double)terms->budget.gpu_hours_milli});
}

static double seconds_since(const Scrape *scrape, Millis moment)
{
    return moment < scrape->now ? (double)(scrape->now - moment) / SECOND_MS : 0;
}

static const char *wait_reason(const Scrape *scrape, const Record *record)
{
    if (record->demand.hold)
        return record->demand.hold_code;
    if (!engine_has_job(scrape->engine, record->id))
        return "cannot-run";
    JobStatus status = engine_job(scrape->engine, record->id);
    return words_reason_code(status.reason.code ? status.reason.code : status.ownership.code);
}

static void survey_waiting(Scrape *scrape, const char *team, const Record *record)
{
    put(scrape, WAITING_GPUS, (Sample){{team}, (double)record->gpu_milli / MILLI});
    put(scrape, WAITING_REASONS, (Sample){{wait_reason(scrape, record)}, 1});
    if (!record->demand.hold)
        put(scrape, LONGEST_WAIT, (Sample){{team}, seconds_since(scrape, record->queued_at)});
    Millis owed_since = meters_owed_since(service_meters(scrape->service), record);
    put(scrape, LONGEST_OWNER_WAIT, (Sample){{team}, seconds_since(scrape, owed_since)});
}

static void survey_utilisation(Scrape *scrape, const char *team, const Record *record)
{
    double gpus = (double)record_held_milli(record) / MILLI;
    const Record *whole = service_job(scrape->service, record_whole_job(record));
    if (whole && whole->idleness.stage != IDLE_UNNOTICED)
        put(scrape, IDLE, (Sample){{team}, gpus});
    Utilisation utilisation = record->idleness.utilisation;
    if (scrape->now >= utilisation.stale_at)
        return;
    put(scrape, MEASURED, (Sample){{team}, gpus});
    put(scrape, BUSY, (Sample){{team}, gpus * (double)utilisation.milli / MILLI / 100});
}

/* From the records, because the engine already counts a victim's GPUs as its claimant's. */
static void survey_job(Scrape *scrape, const Record *record)
{
    const char *team = meters_team_label(scrape->service, record->team);
    put(scrape, JOBS, (Sample){{team, record_state_name(record->state)}, 1});
    if (record->state == STATE_WAITING) {
        survey_waiting(scrape, team, record);
        return;
    }
    survey_utilisation(scrape, team, record);
    if (record->state == STATE_STOPPING)
        put(scrape, OVERDUE, (Sample){.value = seconds_since(scrape, record->deadline)});
    PoolId pool = engine_has_job(scrape->engine, record->id)
                      ? engine_job(scrape->engine, record->id).pool
                      : NO_ID;
    if (pool != NO_ID)
        put(scrape, ALLOCATED,
            (Sample){{team, catalog_pool_name(scrape->catalog, pool), words_tier(record->tier)},
                     (double)record_held_milli(record) / MILLI});
}

static void survey(Scrape *scrape)
{
    put(scrape, OVERDUE, (Sample){0});
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scrape->catalog); pool++)
        survey_pool(scrape, pool);
    for (TeamId team = 0; team < (TeamId)catalog_team_count(scrape->catalog); team++)
        survey_team(scrape, team);
    if (!service_policy(scrape->service)->path)
        put_zeros(scrape, meters_team_label(scrape->service, NULL));
    g_autoptr(GPtrArray) records = roster_list(service_roster(scrape->service));
    for (guint i = 0; i < records->len; i++)
        survey_job(scrape, records->pdata[i]);
}

static void expose_gauge(Exposition *out, GaugeId gauge, GTree *samples)
{
    const char *const *names = GAUGES[gauge].labels;
    exposition_declare(out, GAUGES[gauge].name, "gauge", GAUGES[gauge].help);
    for (GTreeNode *at = g_tree_node_first(samples); at; at = g_tree_node_next(at)) {
        const Sample *sample = g_tree_node_value(at);
        const char *const *values = sample->labels;
        exposition_add(out, LABELS(names[0], values[0], names[1], values[1], names[2], values[2]),
                       sample->value);
    }
}

static void expose_unusable_gpus(Exposition *out, const Inventory *inventory)
{
    int failed = 0;
    int taken = 0;
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        for (int32_t i = 0; i < (int32_t)inventory_node(inventory, id)->gpus->len; i++) {
            failed += inventory_gpu(inventory, id, i)->fault != NULL;
            taken += inventory_gpu(inventory, id, i)->taken != NULL;
        }
    }
    exposition_gauge(out, "gpuaas_failed_gpus", "GPUs that are out of use for a fault.", failed);
    exposition_gauge(out, "gpuaas_taken_gpus",
                     "GPUs that are used outside any job, or that the driver can't vouch for.",
                     taken);
}

static void expose_health(Exposition *out, const Service *service)
{
    expose_unusable_gpus(out, scheduler_inventory(service_scheduler(service)));
    g_autoptr(GPtrArray) warnings = status_view_problems(service);
    service_list_warnings(service, warnings);
    webhooks_list_warnings(service_webhooks(service), warnings);
    exposition_gauge(out, "gpuaas_warnings", "Faults that 'gpuaas status' asks the admin to fix.",
                     warnings->len);
    exposition_gauge(out, "gpuaas_preemption_paused", "1 while preemption is paused.",
                     service_is_paused(service));
}

json_t *metrics_show(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    Scrape scrape = {call->service, scheduler_catalog(scheduler), scheduler_engine(scheduler),
                     clock_now()};
    for (GaugeId gauge = 0; gauge < GAUGE_COUNT; gauge++)
        scrape.samples[gauge] = g_tree_new_full(compare_samples, NULL, g_free, NULL);
    survey(&scrape);
    Exposition out = {g_string_new(NULL)};
    for (GaugeId gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        expose_gauge(&out, gauge, scrape.samples[gauge]);
        g_tree_destroy(scrape.samples[gauge]);
    }
    meters_expose(service_meters(call->service), &out);
    webhooks_expose(service_webhooks(call->service), &out);
    expose_health(&out, call->service);
    return api_answer_bytes(call, EXPOSITION_TYPE, g_string_free_to_bytes(out.text));
}
