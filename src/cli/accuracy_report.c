#include "cli/accuracy_report.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/quantity.h"
#include "cli/print.h"
#include "cli/table.h"

static const struct {
    const char *key;
    const char *label;
} GUESSES[GUESS_COUNT] = {
    [GUESS_FORECAST] = {"estimate", "the estimate"},
    [GUESS_TEAM_MEAN] = {"team_mean", "team's recent mean wait"},
    [GUESS_WAITER_MEAN] = {"waiter_mean", "the same, of jobs that waited"},
    [GUESS_NO_WAIT] = {"no_wait", "no wait"},
};

static void add_rows(Table *table, const char *which, int64_t jobs, const Score *scores)
{
    for (Guess guess = 0; jobs && guess < GUESS_COUNT; guess++) {
        table_add(table, "%s", which);
        table_add(table, "%s", GUESSES[guess].label);
        table_add(table, "%s", quantity_duration(scores[guess].mean_error).text);
        table_add(table, "%s", quantity_duration(scores[guess].median_error).text);
        table_add(table, "%.0f%%", 100 * (double)scores[guess].close / (double)jobs);
    }
}

void accuracy_report_text(const Accuracy *accuracy)
{
    Scores scores = accuracy_scores(accuracy);
    putchar('\n');
    print_line("Jobs that had to wait, and started: %" PRId64 ". Estimate unknown: %" PRId64
               ". Given a latest start: %" PRId64 ", missed: %" PRId64 ".",
               scores.jobs, scores.unknown, scores.bounds, scores.missed_bounds);
    if (!scores.jobs)
        return;
    g_autoptr(Table) table = table_create(
        (const char *[]){"JOBS", "GUESS", ">MEAN ERROR", ">MEDIAN ERROR", ">CLOSE", NULL});
    add_rows(table, "known", scores.jobs - scores.unknown, scores.of_known);
    add_rows(table, "all", scores.jobs, scores.of_all);
    putchar('\n');
    table_print(table);
    putchar('\n');
    print_line("CLOSE is within a factor of 2, or a minute. Under \"all\", the team's recent mean "
               "wait stands in for an unknown estimate.");
}

static json_t *scores_json(int64_t jobs, const Score *scores)
{
    json_t *object = json_object();
    for (Guess guess = 0; jobs && guess < GUESS_COUNT; guess++)
        json_object_set_new(object, GUESSES[guess].key,
                            json_pack("{so so sI}", "mean_error_s",
                                      json_milli(scores[guess].mean_error), "median_error_s",
                                      json_milli(scores[guess].median_error), "close",
                                      (json_int_t)scores[guess].close));
    return object;
}

json_t *accuracy_report_json(const Accuracy *accuracy)
{
    Scores scores = accuracy_scores(accuracy);
    return json_pack("{sI sI sI sI so so}", "jobs", (json_int_t)scores.jobs, "unknown",
                     (json_int_t)scores.unknown, "bounds", (json_int_t)scores.bounds,
                     "missed_bounds", (json_int_t)scores.missed_bounds, "known",
                     scores_json(scores.jobs - scores.unknown, scores.of_known), "all",
                     scores_json(scores.jobs, scores.of_all));
}
