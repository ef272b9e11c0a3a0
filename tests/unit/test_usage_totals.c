/* Totals must say what the spans say, however late the past is learnt. */
#include "unit.h"

#include <glib/gstdio.h>

#include "ledger/history.h"
#include "ledger/spans.h"
#include "ledger/state.h"
#include "ledger/usage_totals.h"
#include "service/usage_keeper.h"

enum {
    JOBS = 8,
    STEPS = 400,
};

static const char *const TEAMS[] = {"a", "b", "c"};

typedef struct {
    int64_t amounts[G_N_ELEMENTS(TEAMS) + 1][USAGE_FIGURE_COUNT];
    double cost;
} Report;

static void add_share(void *context, const UsageShare *share)
{
    Report *report = context;
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
        report->amounts[share->team ? *share->team - 'a' + 1 : 0][i] += share->amounts[i];
    report->cost += share->cost;
}

static Report report_on(Ledger *ledger, Millis from, Millis until)
{
    Report report = {0};
    while (from < until)
        assert_true(usage_count(ledger, &from, until, add_share, &report, NULL));
    return report;
}

static void note(Ledger *ledger, HistoryKey key, json_t *value, Millis at)
{
    history_note(ledger, key, value, &at);
    json_decref(value);
}

static void change_something(Ledger *ledger, Record *job, int choice, Millis at)
{
    if (choice == 0) {
        note(ledger, HISTORY_OWNERSHIP,
             json_pack("{s{si s{s{si si}}}}", "H100", "unowned", 1, "teams", job->team, "owned",
                       (int)job->id, "lends_milli", 4000),
             at);
    } else if (choice == 1) {
        note(ledger, HISTORY_PRICES,
             json_pack("{ss s[{si}]}", "currency", "EUR", "guaranteed", "milli",
                       (int)job->id * 1000),
             at);
    } else if (choice < 6) {
        spans_note_loss(ledger, job->id, MINUTE_MS);
        spans_end(ledger, job->id, at, choice == 2);
    } else {
        job->tier = choice % 2 ? TIER_GUARANTEED : TIER_BORROWED;
        spans_follow(ledger, job, at);
    }
}

static Record *running_job(JobId id)
{
    Record *job = record_create();
    job->id = id;
    job->team = g_strdup(TEAMS[id % G_N_ELEMENTS(TEAMS)]);
    job->user = g_strdup(id % 2 ? "ana" : "raj");
    job->gpu_milli = (1 + id % 4) * MILLI;
    job->state = STATE_RUNNING;
    record_add_replica(job, "node");
    record_add_gpu(job, 0, NULL, "H100");
    return job;
}

static void reports_are_the_same_with_and_without_totals(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp("gpuaas-totals-XXXXXX", NULL);
    g_autofree char *summed_path = g_build_filename(folder, "summed", NULL);
    g_autofree char *plain_path = g_build_filename(folder, "plain", NULL);
    Ledger *summed = ledger_open(summed_path, NULL);
    Ledger *plain = ledger_open(plain_path, NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("+05:30");
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    const Millis start = 20000 * DAY_MS;
    Millis now = start + 2 * DAY_MS;
    for (int step = 0; step < STEPS; step++) {
        /* In half hours, so that much falls on the very end of a stretch. */
        now += g_rand_int_range(dice, 0, 6) * HOUR_MS / 2;
        Millis at = now - (step % 3 ? 0 : g_rand_int_range(dice, 0, 64) * HOUR_MS / 2);
        g_autoptr(Record) job = running_job(g_rand_int_range(dice, 1, JOBS + 1));
        int choice = g_rand_int_range(dice, 0, 12);
        change_something(summed, job, choice, at);
        change_something(plain, job, choice, at);
        while (usage_keeper_add_up(summed, zone, now))
            continue;
        Millis from = MAX(now - g_rand_int_range(dice, 1, 200) * HOUR_MS / 2, start);
        Report with = report_on(summed, from, now);
        Report without = report_on(plain, from, now);
        assert_memory_equal(with.amounts, without.amounts, sizeof with.amounts);
        assert_true(ABS(with.cost - without.cost) < 1e-6);
    }
    /* So it is the totals that were read. */
    Report whole = report_on(plain, start, usage_totals_end(summed));
    ledger_change(summed, "DELETE FROM spans", NULL);
    Report kept = report_on(summed, start, usage_totals_end(summed));
    assert_true(whole.cost > 0 && whole.amounts[1][USAGE_LOST] && whole.amounts[1][USAGE_LENT]);
    assert_memory_equal(kept.amounts, whole.amounts, sizeof whole.amounts);
    ledger_close(summed);
    ledger_close(plain);
    assert_int_equal(g_unlink(summed_path) | g_unlink(plain_path) | g_rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_are_the_same_with_and_without_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
