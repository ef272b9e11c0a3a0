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

static void submit_at_priority(Engine *engine, JobId id, TeamId team, int32_t priority,
                               const PodSet *set)
{
    JobSpec spec = {id,
                    team,
                    NO_ID,
                    CLASS_STANDARD,
                    .priority = priority,
                    .sets = set,
                    .set_count = 1,
                    .time_limit = NEVER};
    assert_int_equal(engine_submit(engine, &spec, 0).code, REASON_NONE);
    engine_schedule(engine, 0);
}

static void submit(Engine *engine, JobId id, TeamId team, const PodSet *set)
{
    submit_at_priority(engine, id, team, 0, set);
}

static void end(Engine *engine, JobId id)
{
    engine_remove(engine, id, 0);
    engine_schedule(engine, 0);
}

/* Each job is on the node of its id. The first is the second team's. */
static void fill(Engine *engine)
{
    for (JobId id = 0; id < NODES; id++) {
        submit(engine, id, id == 0, &WHOLE_NODE);
        assert_int_equal(engine_job_replica(engine, id, 0).node, id);
    }
}

static void a_gang_finds_a_free_node_and_one_that_yields(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    engine_remove(engine, 64, 0);
    submit(engine, LATER, 0, &TWO_NODES);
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
    submit(engine, 1, 0, &(PodSet){1, {MILLI, 64000}});
    assert_int_equal(engine_job_replica(engine, 1, 0).node, 130);
}

static void teams_that_ask_for_the_same_have_their_own_reasons(void **state G_GNUC_UNUSED)
{
    const Limit limit = {.gpu_milli = 16 * (int64_t)MILLI};
    for (int is_limited = 0; is_limited <= 1; is_limited++) {
        g_autoptr(Engine) engine = create(is_limited ? &limit : NULL, NO_ID);
        fill(engine);
        for (TeamId team = 0; team <= 1; team++)
            submit(engine, LATER + team, team, &TWO_NODES);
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

/* Has every waiting job tried again, and then passed over. */
static void let_rounds_pass(Engine *engine)
{
    for (int i = 0; i < 2; i++) {
        engine_amend(engine, NODES - 1, CLASS_STANDARD, 0);
        engine_schedule(engine, 0);
    }
}

static void a_gang_displaces_its_own_once_a_node_is_free_elsewhere(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    submit(engine, LATER, 0, &TWO_NODES);
    submit_at_priority(engine, LATER + 1, 1, 5, &TWO_NODES);
    let_rounds_pass(engine);
    assert_int_equal(engine_job(engine, 0).state, JOB_RUNNING);
    end(engine, 7);
    assert_int_equal(engine_job(engine, 0).state, JOB_STOPPING);
    assert_true(engine_job(engine, LATER + 1).has_place);
}

static void a_job_displaces_its_own_once_their_neighbour_has_left(void **state G_GNUC_UNUSED)
{
    const PodSet half_a_node = {1, {4 * MILLI}};
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    end(engine, 0);
    for (TeamId team = 0; team <= 1; team++)
        submit(engine, NODES + team, team, &half_a_node);
    submit(engine, LATER, 0, &TWO_NODES);
    submit_at_priority(engine, LATER + 1, 1, 5, &WHOLE_NODE);
    let_rounds_pass(engine);
    assert_int_equal(engine_job(engine, NODES + 1).state, JOB_RUNNING);
    end(engine, NODES);
    assert_int_equal(engine_job(engine, NODES + 1).state, JOB_STOPPING);
}

static void a_checkpoint_is_seen_by_a_search_that_has_passed_the_node(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    for (JobId saver = 50; saver <= 150; saver += 50) {
        engine_checkpoint(engine, saver, saver * MINUTE_MS);
        engine_schedule(engine, (saver + 1) * MINUTE_MS);
        submit_at_priority(engine, LATER + saver, 0, 5, &WHOLE_NODE);
        assert_int_equal(engine_job(engine, saver).state, JOB_STOPPING);
    }
}

static void new_reasons_are_known_at_once_and_told_a_few_at_a_time(void **state G_GNUC_UNUSED)
{
    const int lines = 100;
    g_autoptr(Engine) engine = create(NULL, NO_ID);
    fill(engine);
    /* It is next, and will leave its node with idle GPUs but no idle CPU. */
    submit(engine, NODES, 1, &(PodSet){1, {MILLI, 64000}});
    for (int i = 0; i < lines; i++) {
        submit(engine, LATER + i, i % 2, &(PodSet){1, {MILLI, 1000 + i / 2}});
        assert_int_equal(engine_job(engine, LATER + i).reason.code, REASON_NO_IDLE_GPUS);
    }
    engine_remove(engine, 0, 0);
    int told = 0;
    for (size_t count = 1; count;) {
        Decisions decisions = engine_schedule(engine, 0);
        count = decisions.count;
        assert_in_range(count, 0, lines / 4);
        for (size_t i = 0; i < count; i++)
            told += decisions.items[i].reason.code == REASON_CPU_OR_MEMORY;
        for (int i = 0; i < lines; i++)
            assert_int_equal(engine_job(engine, LATER + i).reason.code, REASON_CPU_OR_MEMORY);
    }
    assert_int_equal(told, lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gang_finds_a_free_node_and_one_that_yields),
        cmocka_unit_test(a_vacant_node_of_another_size_is_not_passed_over),
        cmocka_unit_test(teams_that_ask_for_the_same_have_their_own_reasons),
        cmocka_unit_test(a_gang_displaces_its_own_once_a_node_is_free_elsewhere),
        cmocka_unit_test(a_job_displaces_its_own_once_their_neighbour_has_left),
        cmocka_unit_test(a_checkpoint_is_seen_by_a_search_that_has_passed_the_node),
        cmocka_unit_test(new_reasons_are_known_at_once_and_told_a_few_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
