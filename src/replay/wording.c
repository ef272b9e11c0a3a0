#include "replay/wording.h"

#include <inttypes.h>
#include <math.h>

#include "base/quantity.h"

static const char *text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int64_t count(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static QuantityText duration(const json_t *object, const char *key)
{
    return quantity_duration(llround(number(object, key) * SECOND_MS));
}

static json_t *word_verdict(const json_t *fidelity)
{
    const json_t *starts = json_object_get(fidelity, "starts");
    int64_t jobs = count(starts, "jobs");
    int64_t on_time = count(starts, "on_time");
    if (!jobs)
        return json_string(text(fidelity, "summary"));
    return json_sprintf("%s It starts %" PRId64 " of %" PRId64 " jobs (%" PRId64 "%%) on time, and "
                        "%" PRId64 " of the %" PRId64
                        " that waited: within %s, or a tenth of their "
                        "wait, of when they really started.",
                        text(fidelity, "summary"), on_time, jobs, 100 * on_time / jobs,
                        count(starts, "waiters_on_time"), count(starts, "waiters"),
                        duration(fidelity, "tolerance_s").text);
}

static json_t *word_row(const json_t *row, int decimals)
{
    const json_t *actual = json_object_get(row, "actual");
    const json_t *replayed = json_object_get(row, "replayed");
    return json_pack("[s o s s o o o o]", text(row, "team") ? text(row, "team") : "All teams",
                     json_sprintf("%" PRId64, count(row, "jobs")),
                     duration(actual, "mean_wait_s").text, duration(replayed, "mean_wait_s").text,
                     json_sprintf("%.*f", decimals, number(actual, "gpu_hours")),
                     json_sprintf("%.*f", decimals, number(replayed, "gpu_hours")),
                     json_sprintf("%" PRId64, count(actual, "preemptions")),
                     json_sprintf("%" PRId64, count(replayed, "preemptions")));
}

static json_t *word_table(const json_t *fidelity)
{
    const json_t *teams = json_object_get(fidelity, "teams");
    const json_t *total = json_object_get(fidelity, "total");
    int decimals = number(json_object_get(total, "actual"), "gpu_hours") < 10 ? 4 : 1;
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(teams); i++)
        json_array_append_new(rows, word_row(json_array_get(teams, i), decimals));
    json_array_append_new(rows, word_row(total, decimals));
    return json_pack("{s[s s s s s s s s] so}", "headings", "Team", "Jobs", "Real mean wait",
                     "Replayed", "Real GPU-hours", "Replayed", "Real preemptions", "Replayed",
                     "rows", rows);
}

static json_t *word_notes(const json_t *causes, const json_t *assumptions)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < json_array_size(causes); i++)
        json_array_append_new(notes, json_sprintf("A likely cause is %s",
                                                  json_string_value(json_array_get(causes, i))));
    for (size_t i = 0; i < json_array_size(assumptions); i++)
        json_array_append_new(
            notes, json_sprintf("Assumed of %s", text(json_array_get(assumptions, i), "message")));
    return notes;
}

void wording_add(json_t *view)
{
    const json_t *fidelity = json_object_get(view, "fidelity");
    json_object_set_new(view, "verdict", word_verdict(fidelity));
    json_object_set_new(view, "table", word_table(fidelity));
    json_object_set_new(
        view, "notes",
        word_notes(json_object_get(fidelity, "causes"), json_object_get(view, "assumptions")));
}
