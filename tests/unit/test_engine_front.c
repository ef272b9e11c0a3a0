/* Copies that have only the front of a long queue. */
#include "unit.h"

#include "engine/standing.h"
#include "forecast/forecast.h"
#include "policy/catalog.h"

enum {
    LONG_LINE = 10000,
    SMALL_JOB = LONG_LINE + 1,
};

static const PodSet WHOLE_NODE = {1, {8 * MILLI}};
static const PodSet ONE_GPU = {1, {MILLI}};

static JobSpec job_of(JobId id, const PodSet *set)
{
    return (JobSpec){id, 0, NO_ID, .sets = set, .set_count = 1, .time_limit = HOUR_MS};
}

/* Job 1 runs on the one node. */
static Engine *long_queue(void)
{
    Guarantee guarantee = {0, 8, UNLIMITED};
    TeamSpec team = {NO_ID, MILLI, &guarantee, 1};
    Rules rules = {.rebalance_after = NEVER,
                   .hold_after = NEVER,
                   .half_life = DAY_MS,
                   .stop_borrowing_after = NEVER};
    Engine *engine = engine_create(&(EngineConfig){rules, 1, &team, 1});
    GpuSpec gpus[8] = {0};
    engine_set_node(engine, 0, &(NodeSpec){UNLIMITED, UNLIMITED, gpus, G_N_ELEMENTS(gpus)});
    for (JobId id = 1; id <= SMALL_JOB; id++) {
        JobSpec spec = job_of(id, id == SMALL_JOB ? &ONE_GPU : &WHOLE_NODE);
        assert_int_equal(engine_submit(engine, &spec, 0).code, REASON_NONE);
    }
    engine_schedule(engine, 0);
    return engine;
}

static void every_line_has_a_front_and_places_count_the_rest(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = long_queue();
    g_autoptr(Engine) front = engine_copy_front(engine, 100);
    g_autoptr(GArray) jobs = engine_list_jobs(front);
    assert_in_range(jobs->len, 50, 200);
    assert_int_equal(engine_job(front, 1).state, JOB_RUNNING);
    assert_int_equal(engine_place_in_line(front, 2), 1);
    assert_int_equal(engine_place_in_line(front, SMALL_JOB), LONG_LINE);
    assert_true(engine_latest_start(engine, 2, 0) < NEVER);
    assert_int_equal(engine_latest_start(front, 2, 0), NEVER);
}

static void groups_have_each_waiting_job_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = long_queue();
    g_autoptr(GArray) groups = engine_waiting_groups(engine);
    int64_t count = 0;
    for (guint i = 0; i < groups->len; i++)
        count += g_array_index(groups, WaitingGroup, i).count;
    assert_in_range(groups->len, 2, 3);
    assert_int_equal(count, LONG_LINE);
}

static JobTraits no_traits(const void *context G_GNUC_UNUSED, const JobSpec *spec G_GNUC_UNUSED)
{
    return (JobTraits){0};
}

static void a_forecast_stops_where_a_front_ends(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = long_queue();
    g_autoptr(Engine) front = engine_copy_front(engine, 10);
    Catalog *catalog = catalog_create(policy_parse("policy", "teams: {a: {}}", NULL));
    g_autoptr(Forecast) forecast =
        forecast_create(&(Present){front, catalog, .node_count = 1, .describe = no_traits}, NULL);
    Durations *durations = durations_create();
    forecast_run(forecast, durations, NO_ID);
    assert_true(forecast_is_abridged(forecast));
    assert_int_equal(forecast_estimate(forecast, 3)->expected_at, 2 * HOUR_MS);
    assert_int_equal(forecast_estimate(forecast, SMALL_JOB)->doubt, DOUBT_TOO_FAR);
    assert_null(forecast_estimate(forecast, LONG_LINE));
    durations_destroy(durations);
    catalog_destroy(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_has_a_front_and_places_count_the_rest),
        cmocka_unit_test(groups_have_each_waiting_job_once),
        cmocka_unit_test(a_forecast_stops_where_a_front_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
