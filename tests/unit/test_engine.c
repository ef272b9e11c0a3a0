/* What the simulator's files can't express: unlike gangs, constraints, slow victims, new policies.
 */
#include "unit.h"

#include "engine/engine.h"
#include "engine/trial.h"

enum {
    OWNER,
    GUEST,
    NODE_GPUS = 8
};

static const Rules RULES = {.grace = MINUTE_MS,
                            .teardown = 30 * SECOND_MS,
                            .rebalance_after = NEVER,
                            .hold_after = NEVER,
                            .half_life = DAY_MS,
                            .stop_borrowing_after = NEVER};

static void configure(Engine *engine, int64_t owned)
{
    Guarantee guarantee = {0, owned, UNLIMITED};
    TeamSpec teams[] = {{NO_ID, MILLI, &guarantee, 1}, {NO_ID, MILLI}};
    engine_configure(engine, &(EngineConfig){RULES, 1, teams, 2});
}

/* A constraint of N + 1 means node N alone; ALONE means no other such replica on the node. */
enum {
    ALONE = 100
};

static void count_arrival(void *count, const Arrival *arrival)
{
    *(int *)count += arrival->constraint == ALONE;
}

static bool only_that_node(void *context G_GNUC_UNUSED, int32_t constraint, NodeId node,
                           const Trial *trial)
{
    if (constraint != ALONE)
        return node == constraint - 1;
    int others = 0;
    if (trial)
        trial_each_arrival(trial, node, count_arrival, &others);
    return !others;
}

static Engine *cluster(NodeId node_count, int64_t owned)
{
    Engine *engine = engine_create(&(EngineConfig){RULES});
    configure(engine, owned);
    engine_set_node_filter(engine, only_that_node, NULL);
    GpuSpec gpus[NODE_GPUS] = {0};
    for (NodeId node = 0; node < node_count; node++)
        engine_set_node(engine, node, &(NodeSpec){64 * MILLI, UNLIMITED, gpus, NODE_GPUS});
    return engine;
}

static Decisions submit(Engine *engine, JobSpec spec, Millis now)
{
    spec.user = NO_ID;
    spec.submitted_at = now;
    spec.time_limit = NEVER;
    spec.set_count = MAX(spec.set_count, 1);
    assert_int_equal(engine_submit(engine, &spec, now).code, REASON_NONE);
    return engine_schedule(engine, now);
}

#define GPUS(count, ...) (&(PodSet){1, {(count)*MILLI}, __VA_ARGS__})

static void assert_runs(Engine *engine, JobId id, Tier tier)
{
    assert_int_equal(engine_job(engine, id).state, JOB_RUNNING);
    assert_int_equal(engine_job(engine, id).tier, tier);
}

TEST(a_launcher_with_no_gpu_runs_inside_the_guarantee)
{
    g_autoptr(Engine) engine = cluster(3, 16);
    PodSet sets[] = {{1, {0, 4 * MILLI}}, {2, {8 * MILLI, 60 * MILLI}}};
    submit(engine, (JobSpec){1, OWNER, .sets = sets, .set_count = 2}, 0);
    assert_runs(engine, 1, TIER_GUARANTEED);
    NodeId launcher = engine_job_replica(engine, 1, 0).node;
    assert_true(launcher == engine_job_replica(engine, 1, 1).node ||
                launcher == engine_job_replica(engine, 1, 2).node);
}

TEST(a_gang_member_keeps_its_only_node_from_one_with_a_choice)
{
    g_autoptr(Engine) engine = cluster(2, 0);
    PodSet sets[] = {{1, {8 * MILLI}}, {1, {6 * MILLI}, .constraint = 1}};
    submit(engine, (JobSpec){1, GUEST, .sets = sets, .set_count = 2}, 0);
    assert_runs(engine, 1, TIER_BORROWED);
    assert_int_equal(engine_job_replica(engine, 1, 1).node, 0);
}

TEST(a_job_whose_constraints_leave_no_node_is_told_and_blocks_nothing)
{
    g_autoptr(Engine) engine = cluster(2, 16);
    submit(engine, (JobSpec){1, OWNER, .sets = GPUS(8, 1)}, 0);
    submit(engine, (JobSpec){2, OWNER, .sets = GPUS(8, 1)}, 1);
    assert_int_equal(engine_job(engine, 2).reason.code, REASON_CONSTRAINTS);
    assert_int_equal(engine_job(engine, 2).ownership.code, REASON_PLACE_NOT_AVAILABLE);
    submit(engine, (JobSpec){3, OWNER, .sets = GPUS(8, 0)}, 2);
    assert_runs(engine, 3, TIER_GUARANTEED);
}

TEST(an_owner_plans_anew_when_a_victim_outlives_its_deadline)
{
    g_autoptr(Engine) engine = cluster(2, 8);
    submit(engine, (JobSpec){1, GUEST, .sets = GPUS(8, 0)}, 0);
    submit(engine, (JobSpec){2, GUEST, .sets = GPUS(8, 0)}, 1);
    submit(engine, (JobSpec){3, OWNER, .sets = GPUS(8, 0)}, 10);
    assert_int_equal(engine_job(engine, 1).state, JOB_RUNNING);
    assert_int_equal(engine_job(engine, 2).state, JOB_STOPPING);

    Millis overdue = 10 + RULES.grace + RULES.teardown;
    assert_int_equal(engine_next_timer(engine), overdue);
    engine_schedule(engine, overdue);
    assert_int_equal(engine_job(engine, 1).state, JOB_STOPPING);
    engine_requeue(engine, 1, overdue);
    engine_schedule(engine, overdue);
    assert_runs(engine, 3, TIER_GUARANTEED);
}

TEST(a_lower_guarantee_demotes_standard_jobs_and_stops_none)
{
    g_autoptr(Engine) engine = cluster(2, 16);
    submit(engine, (JobSpec){1, OWNER, .sets = GPUS(8, 0)}, 0);
    submit(engine, (JobSpec){2, OWNER, .class = CLASS_PROTECTED, .sets = GPUS(8, 0)}, 1);
    configure(engine, 8);
    Decisions decisions = engine_schedule(engine, 2);
    assert_int_equal(decisions.count, 1);
    assert_int_equal(decisions.items[0].reason.code, REASON_GUARANTEE_LOWERED);
    assert_runs(engine, 1, TIER_BORROWED);
    assert_runs(engine, 2, TIER_GUARANTEED);
}

TEST(a_job_larger_than_any_cluster_is_refused_without_being_built)
{
    g_autoptr(Engine) engine = cluster(2, 16);
    JobSpec spec = {1, OWNER, .sets = GPUS(1000000000000, 0), .set_count = 1};
    assert_int_equal(engine_submit(engine, &spec, 0).code, REASON_LARGER_THAN_NODE);
    assert_false(engine_has_job(engine, 1));
}

TEST(the_filter_sees_what_the_same_pass_has_placed)
{
    g_autoptr(Engine) engine = cluster(3, 0);
    PodSet pair = {2, {MILLI}, ALONE};
    engine_submit(engine, &(JobSpec){1, GUEST, NO_ID, .sets = &pair, .set_count = 1}, 0);
    submit(engine, (JobSpec){2, GUEST, .sets = GPUS(1, ALONE)}, 0);
    assert_int_equal(engine_job_replica(engine, 1, 0).node, 0);
    assert_int_equal(engine_job_replica(engine, 1, 1).node, 1);
    assert_int_equal(engine_job_replica(engine, 2, 0).node, 2);
}

TEST(a_costly_victim_goes_last_and_none_while_paused)
{
    g_autoptr(Engine) engine = cluster(2, 8);
    submit(engine, (JobSpec){1, GUEST, .sets = GPUS(8, 0)}, 0);
    submit(engine, (JobSpec){2, GUEST, .sets = GPUS(8, 0)}, 1);
    engine_set_costly(engine, 2, true);
    engine_set_paused(engine, true);
    submit(engine, (JobSpec){3, OWNER, .sets = GPUS(8, 0)}, 10);
    assert_false(engine_job(engine, 3).has_place);
    engine_set_paused(engine, false);
    engine_schedule(engine, 20);
    assert_int_equal(engine_job(engine, 1).state, JOB_STOPPING);
    assert_int_equal(engine_job(engine, 2).state, JOB_RUNNING);
    assert_int_equal(engine_job_replica(engine, 3, 0).node, engine_job_replica(engine, 1, 0).node);
}

TEST(work_placed_by_others_takes_its_room_and_is_never_preempted)
{
    g_autoptr(Engine) engine = cluster(2, 8);
    JobSpec foreign = {1, GUEST, NO_ID, CLASS_PROTECTED, .sets = GPUS(1, 0), .set_count = 1};
    engine_restore(engine, &foreign, &(Run){TIER_BORROWED, &(Placement){0}, .deadline = NEVER});
    engine_set_node_load(engine, 1, 60 * MILLI, 0);
    submit(engine, (JobSpec){2, OWNER, .sets = &(PodSet){1, {8 * MILLI, 8 * MILLI}}}, 1);
    assert_int_equal(engine_job(engine, 1).state, JOB_RUNNING);
    assert_int_equal(engine_job(engine, 2).reason.code, REASON_CPU_OR_MEMORY);
    engine_set_node_load(engine, 1, 0, 0);
    engine_schedule(engine, 2);
    assert_runs(engine, 2, TIER_GUARANTEED);
}

TEST(a_job_made_opportunistic_yields_its_guarantee)
{
    g_autoptr(Engine) engine = cluster(1, 8);
    submit(engine, (JobSpec){1, OWNER, .sets = GPUS(8, 0)}, 0);
    submit(engine, (JobSpec){2, OWNER, .sets = GPUS(8, 0)}, 1);
    engine_amend(engine, 1, CLASS_OPPORTUNISTIC, 0);
    engine_schedule(engine, 2);
    assert_int_equal(engine_job(engine, 1).state, JOB_STOPPING);
}

static void a_gpu_is_idle_once_its_job_has_gone(void **state G_GNUC_UNUSED)
{
    g_autoptr(Engine) engine = cluster(1, 8);
    submit(engine, (JobSpec){1, OWNER, .sets = GPUS(1, 0)}, 0);
    size_t taken = (size_t)engine_job_replica(engine, 1, 0).gpus[0];
    for (size_t gpu = 0; gpu <= NODE_GPUS; gpu++)
        assert_int_equal(engine_gpu_is_idle(engine, 0, gpu), gpu != taken);
    engine_remove(engine, 1, 1);
    assert_true(engine_gpu_is_idle(engine, 0, taken));
}

TEST(room_is_kept_for_an_heir_that_cannot_be_promoted_where_it_stands)
{
    g_autoptr(Engine) engine = cluster(2, 8);
    submit(engine, (JobSpec){1, OWNER, .class = CLASS_PROTECTED, .sets = GPUS(4, 1)}, 0);
    submit(engine, (JobSpec){2, OWNER, .class = CLASS_PROTECTED, .sets = GPUS(4, 1)}, 0);
    submit(engine, (JobSpec){3, OWNER, .class = CLASS_PROTECTED, .priority = 5, .sets = GPUS(4, 0)},
           1);
    submit(engine, (JobSpec){4, OWNER, .sets = GPUS(4, 0), .is_heir = true}, 2);
    engine_remove(engine, 1, 3);
    engine_schedule(engine, 3);
    assert_runs(engine, 4, TIER_BORROWED);
    assert_int_equal(engine_job(engine, 3).state, JOB_WAITING);
    engine_remove(engine, 4, 4);
    submit(engine, (JobSpec){5, OWNER, .sets = GPUS(4, 0), .is_heir = true}, 4);
    assert_runs(engine, 5, TIER_GUARANTEED);
    assert_int_equal(engine_job(engine, 3).state, JOB_WAITING);
}

TEST(a_stopping_heir_keeps_its_room_through_a_new_policy)
{
    g_autoptr(Engine) engine = cluster(2, 8);
    JobSpec heir = {1, OWNER, NO_ID, .sets = GPUS(8, 0), .set_count = 1, .is_heir = true};
    engine_restore(engine, &heir, &(Run){TIER_BORROWED, &(Placement){0}, .deadline = MINUTE_MS});
    configure(engine, 8);
    submit(engine, (JobSpec){2, OWNER, .sets = GPUS(8, 0)}, 1);
    assert_runs(engine, 2, TIER_BORROWED);
    engine_remove(engine, 1, 2);
    engine_schedule(engine, 2);
    assert_runs(engine, 2, TIER_GUARANTEED);
}

static void restore_filler(Engine *engine, JobId id, const PodSet *set, const NodeId *nodes,
                           Millis started_at)
{
    Placement places[NODE_GPUS] = {0};
    for (int32_t i = 0; i < set->count; i++)
        places[i].node = nodes[i];
    JobSpec spec = {
        id, OWNER, NO_ID, CLASS_OPPORTUNISTIC, .sets = set, .set_count = 1, .time_limit = NEVER};
    engine_restore(engine, &spec, &(Run){TIER_BORROWED, places, started_at, started_at, NEVER});
}

/* With either small job spared, the replicas stray over more nodes than the owner has. */
TEST(a_gang_spares_the_jobs_that_it_needed_only_to_find_its_place)
{
    g_autoptr(Engine) engine = cluster(3, 16);
    const PodSet three = {3, {MILLI}};
    restore_filler(engine, 1, GPUS(7, 0), (NodeId[]){0}, 0);
    restore_filler(engine, 2, GPUS(6, 0), (NodeId[]){1}, 0);
    restore_filler(engine, 3, GPUS(6, 0), (NodeId[]){2}, 0);
    restore_filler(engine, 4, &three, (NodeId[]){0, 1, 1}, HOUR_MS);
    restore_filler(engine, 5, GPUS(1, 0), (NodeId[]){2}, 90 * MINUTE_MS);
    restore_filler(engine, 6, GPUS(1, 0), (NodeId[]){2}, 90 * MINUTE_MS);
    submit(engine, (JobSpec){7, OWNER, .sets = &three}, 2 * HOUR_MS);
    for (JobId id = 1; id <= 6; id++)
        assert_int_equal(engine_job(engine, id).state, id == 4 ? JOB_STOPPING : JOB_RUNNING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launcher_with_no_gpu_runs_inside_the_guarantee),
        cmocka_unit_test(a_gang_member_keeps_its_only_node_from_one_with_a_choice),
        cmocka_unit_test(a_job_whose_constraints_leave_no_node_is_told_and_blocks_nothing),
        cmocka_unit_test(an_owner_plans_anew_when_a_victim_outlives_its_deadline),
        cmocka_unit_test(a_lower_guarantee_demotes_standard_jobs_and_stops_none),
        cmocka_unit_test(a_job_larger_than_any_cluster_is_refused_without_being_built),
        cmocka_unit_test(the_filter_sees_what_the_same_pass_has_placed),
        cmocka_unit_test(a_costly_victim_goes_last_and_none_while_paused),
        cmocka_unit_test(work_placed_by_others_takes_its_room_and_is_never_preempted),
        cmocka_unit_test(a_job_made_opportunistic_yields_its_guarantee),
        cmocka_unit_test(a_gpu_is_idle_once_its_job_has_gone),
        cmocka_unit_test(room_is_kept_for_an_heir_that_cannot_be_promoted_where_it_stands),
        cmocka_unit_test(a_stopping_heir_keeps_its_room_through_a_new_policy),
        cmocka_unit_test(a_gang_spares_the_jobs_that_it_needed_only_to_find_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
