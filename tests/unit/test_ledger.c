#include "unit.h"

#include <glib/gstdio.h>

#include "ledger/ledger.h"

static int make_path(void **state)
{
    g_autofree char *folder = g_dir_make_tmp("gpuaas-ledger-XXXXXX", NULL);
    *state = g_build_filename(folder, "ledger.db", NULL);
    return 0;
}

static int remove_path(void **state)
{
    g_autofree char *path = *state;
    g_autofree char *folder = g_path_get_dirname(path);
    return g_unlink(path) | g_rmdir(folder);
}

static Record *add_job(Ledger *ledger, const char *launch)
{
    Record *record = record_create();
    record->team = g_strdup("vision");
    record->user = g_strdup("o'brien");
    ledger_add(ledger, record, launch);
    return record;
}

static void write_running_gang(const char *path)
{
    g_autoptr(Ledger) ledger = ledger_open(path, NULL);
    g_autoptr(Record) record = add_job(ledger, NULL);
    record->state = STATE_STOPPING;
    record->class = CLASS_PROTECTED;
    record->tier = TIER_GUARANTEED;
    record->priority = -7;
    record->deadline = 1234;
    record_add_replica(record, "launcher");
    record_add_replica(record, "worker");
    record_add_gpu(record, 2, "GPU-b", "H100");
    record_add_gpu(record, 5, "GPU-a", "H100");
    ledger_save(ledger, record);
    assert_true(ledger_commit(ledger, NULL));
}

static void a_record_comes_back_as_it_was(void **state)
{
    write_running_gang(*state);
    g_autoptr(Ledger) ledger = ledger_open(*state, NULL);
    g_autoptr(Record) record = ledger_job(ledger, 1, NULL);
    assert_string_equal(record->user, "o'brien");
    assert_null(record->name);
    assert_int_equal(record->state, STATE_STOPPING);
    assert_int_equal(record->class, CLASS_PROTECTED);
    assert_int_equal(record->tier, TIER_GUARANTEED);
    assert_int_equal(record->priority, -7);
    assert_int_equal(record->deadline, 1234);
    assert_int_equal(record->time_limit, NEVER);
    assert_int_equal(record->exit_status, NO_EXIT_STATUS);
    assert_int_equal(record->replicas->len, 2);
    assert_int_equal(g_array_index(record->replicas, RecordReplica, 0).gpus->len, 0);
    const RecordReplica *worker = &g_array_index(record->replicas, RecordReplica, 1);
    assert_string_equal(worker->node, "worker");
    assert_int_equal(g_array_index(worker->gpus, RecordGpu, 1).index, 5);
    assert_string_equal(g_array_index(worker->gpus, RecordGpu, 1).uuid, "GPU-a");
}

static void only_what_is_committed_survives(void **state)
{
    Ledger *before = ledger_open(*state, NULL);
    record_destroy(add_job(before, "kept"));
    assert_true(ledger_commit(before, NULL));
    record_destroy(add_job(before, "dropped"));
    ledger_close(before);

    g_autoptr(Ledger) ledger = ledger_open(*state, NULL);
    g_autoptr(GPtrArray) jobs = ledger_jobs(ledger, true, 0, 10, NULL);
    assert_int_equal(jobs->len, 1);
    g_autofree char *launch = ledger_launch(ledger, 1, NULL);
    assert_string_equal(launch, "kept");
    assert_null(ledger_launch(ledger, 2, NULL));
}

static void one_failed_write_fails_the_whole_commit(void **state)
{
    Ledger *before = ledger_open(*state, NULL);
    record_destroy(add_job(before, NULL));
    g_autoptr(Record) teamless = record_create();
    ledger_add(before, teamless, NULL);
    assert_false(ledger_commit(before, NULL));
    assert_false(ledger_commit(before, NULL));
    ledger_close(before);

    g_autoptr(Ledger) ledger = ledger_open(*state, NULL);
    assert_null(ledger_job(ledger, 1, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_record_comes_back_as_it_was, make_path, remove_path),
        cmocka_unit_test_setup_teardown(only_what_is_committed_survives, make_path, remove_path),
        cmocka_unit_test_setup_teardown(one_failed_write_fails_the_whole_commit, make_path,
                                        remove_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
