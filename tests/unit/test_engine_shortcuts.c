/* What the engine skips to be fast must not be missed: on more nodes than random worlds have. */
#include "unit.h"

#include "engine/engine.h"

enum {
    NODES = 200,
    LATER = 1000, /* the ids of jobs that come once the nodes are full */
};

static const PodSet WHOLE_NODE = {1, {8 * MILLI}};
static const PodSet TWO_NODES = {2, {8 * MILLI}};

/* Two teams that own nothing. The second may have a limit, and one node far more CPUs. */
static Engine *create(const Limit *limit, NodeId larger_node)
{
    TeamSpec teams[] = {{NO_ID, MILLI}, {NO_ID, MILLI, .limits = limit, .limit_count = !!limit}};
    Rules rules = {.rebalance_after = NEVER,
                   .hold_after = NEVER,
                   .half_life = DAY_MS,
                   .teardown = DAY_MS,
                   .stop_borrowing_after = NEVER};
    Engine *engine = engine_create(&(EngineConfig){rules, 1, teams, G_N_ELEMENTS(teams)});
    GpuSpec gpus[8] = {0};
    for (NodeId id = 0; id < NODES; id++)
        engine_set_node(engine, id,
                        &(NodeSpec){id == larger_node ? 640000 : 64000, UNLIMITED, gpus, 8});
    return engine;
}

static void submit(Engine *engine, JobId id, TeamId team, JobClass class, const PodSet *set)
{
    JobSpec spec = {id, team, NO_ID, class, .sets = set, .set_count = 1, .time_limit = NEVER};
    assert_int_equal(engine_submit(engine, &spec, 0).code, REASON_NONE);
    engine_schedule(engine, 0);
}

/* Each job is on the node of its id. The first is the second team's. */
static void fill(Engine *engine)
{
    for (JobId id = 0; id < NODES; id++) {
        submit(engine, id, id == 0, CLASS_STANDARD, &WHOLE_NODE);
        assert_int_equal(engine_job_replica(engine, id, 0).node, id);
    }
}

static void a_gang_finds_a_free_node_and_one_that_yields(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    engine_remove(engine, 64, 0);
    submit(engine, LATER, 0, CLASS_STANDARD, &TWO_NODES);
    assert_false(engine_job(engine, LATER).has_place);
    engine_amend(engine, 191, CLASS_OPPORTUNISTIC, 0);
    engine_schedule(engine, 0);
    assert_int_equal(engine_job(engine, 191).state, JOB_STOPPING);
    assert_int_equal(engine_job_replica(engine, LATER, 0).node, 64);
    assert_int_equal(engine_job_replica(engine, LATER, 1).node, 191);
    g_autoptr(GArray) there = engine_jobs_on(engine, 191);
    assert_int_equal(there->len, 1);
    assert_int_equal(g_array_index(there, JobId, 0), 191);
}

static void a_vacant_node_of_another_size_is_not_passed_over(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = create(NULL, 130);
    submit(engine, 1, 0, CLASS_STANDARD, &(PodSet){1, {MILLI, 64000}});
    assert_int_equal(engine_job_replica(engine, 1, 0).node, 130);
}

static void teams_that_ask_for_the_same_have_their_own_reasons(void **state G_GNUC_UNUSED)
{
    const Limit limit = {.gpu_milli = 16 * (int64_t)MILLI};
    for (int is_limited = 0; is_limited <= 1; is_limited++) {
        g_autoptr(Engine) engine = create(is_limited ? &limit : NULL, NO_ID);
        fill(engine);
        for (TeamId team = 0; team <= 1; team++)
            submit(engine, LATER + team, team, CLASS_STANDARD, &TWO_NODES);
        engine_remove(engine, 7, 0);
        engine_schedule(engine, 0);
        for (TeamId team = 0; team <= 1; team++) {
            Reason reason = engine_job(engine, LATER + team).reason;
            assert_int_equal(reason.code,
                             team && is_limited ? REASON_TEAM_LIMIT : REASON_NO_IDLE_GPUS);
            assert_int_equal(reason.team, team);
            assert_int_equal(reason.available, 8 * MILLI);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gang_finds_a_free_node_and_one_that_yields),
        cmocka_unit_test(a_vacant_node_of_another_size_is_not_passed_over),
        cmocka_unit_test(teams_that_ask_for_the_same_have_their_own_reasons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
