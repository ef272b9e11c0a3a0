#include "whatif/trust.h"

#include <math.h>

#include "whatif/phrases.h"

static const json_t *fidelity_part(const json_t *replay, const char *key)
{
    return json_object_get(json_object_get(replay, "fidelity"), key);
}

static int64_t count(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static Phrase tell_seconds(const json_t *seconds)
{
    return phrase_time(llround(json_number_value(seconds) * SECOND_MS));
}

static bool is_judged(const json_t *replay, const char *verdict)
{
    return g_strcmp0(json_string_value(fidelity_part(replay, "verdict")), verdict) == 0;
}

bool trust_is_low(const json_t *replay)
{
    return is_judged(replay, "poor");
}

const char *trust_label(const json_t *replay)
{
    return is_judged(replay, "close")   ? "A fair guide."
           : is_judged(replay, "rough") ? "A rough guide."
           : trust_is_low(replay)       ? "Not reliable."
                                        : "Not checked.";
}

const char *trust_summary(const json_t *replay)
{
    return json_string_value(fidelity_part(replay, "summary"));
}

char *trust_evidence(const json_t *replay)
{
    const json_t *starts = fidelity_part(replay, "starts");
    int64_t jobs = count(starts, "jobs");
    int64_t on_time = count(starts, "on_time");
    GString *out = g_string_new(trust_summary(replay));
    if (!jobs)
        return g_string_free(out, FALSE);
    g_string_append_printf(out, " The replay starts %s of %s (%s) on time",
                           phrase_count(on_time).text, phrase_things(jobs, "job").text,
                           phrase_share((double)on_time, (double)jobs).text);
    if (count(starts, "waiters"))
        g_string_append_printf(out, ", and %s of the %s that waited",
                               phrase_count(count(starts, "waiters_on_time")).text,
                               phrase_count(count(starts, "waiters")).text);
    g_string_append_printf(out, ": within %s, or a tenth of the wait, of the real start.",
                           tell_seconds(fidelity_part(replay, "tolerance_s")).text);
    return g_string_free(out, FALSE);
}

static void add_rows(Grid *grid, const json_t *team)
{
    static const char *const SIDES[][2] = {{"actual", "Real"}, {"replayed", "Replayed"}};
    const char *name = json_string_value(json_object_get(team, "team"));
    for (size_t i = 0; i < G_N_ELEMENTS(SIDES); i++) {
        const json_t *side = json_object_get(team, SIDES[i][0]);
        grid_add(grid, i ? "" : name ? name : "All teams");
        grid_add(grid, SIDES[i][1]);
        grid_add(grid, phrase_count(count(team, "jobs")).text);
        grid_add(grid, tell_seconds(json_object_get(side, "mean_wait_s")).text);
        grid_add(grid, phrase_amount(json_number_value(json_object_get(side, "gpu_hours"))).text);
        grid_add(grid, phrase_count(count(side, "preemptions")).text);
    }
}

Grid *trust_table(const json_t *replay)
{
    static const GridColumn COLUMNS[] = {{"Team"},
                                         {"Case"},
                                         {"Jobs", .is_number = true},
                                         {"Mean wait", .is_number = true},
                                         {"GPU-hours held", .is_number = true},
                                         {"Preemptions", .is_number = true}};
    Grid *grid = grid_create("The replay");
    grid_add_columns(grid, COLUMNS, G_N_ELEMENTS(COLUMNS));
    const json_t *teams = fidelity_part(replay, "teams");
    add_rows(grid, fidelity_part(replay, "total"));
    for (size_t i = 0; json_array_size(teams) > 1 && i < json_array_size(teams); i++)
        add_rows(grid, json_array_get(teams, i));
    return grid;
}

/* Each item is a sentence, or has one as its "message". */
static GStrv list_sentences(const json_t *items)
{
    GStrv sentences = g_new0(char *, json_array_size(items) + 1);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        sentences[i] = g_strdup(
            json_string_value(json_is_object(item) ? json_object_get(item, "message") : item));
        sentences[i][0] = g_ascii_toupper(sentences[i][0]);
    }
    return sentences;
}

static GStrv list_causes(const json_t *replay)
{
    return list_sentences(fidelity_part(replay, "causes"));
}

static GStrv list_assumptions(const json_t *replay)
{
    return list_sentences(json_object_get(replay, "assumptions"));
}

const TrustNotes TRUST_NOTES[TRUST_NOTES_COUNT] = {{"Likely causes of the gap", list_causes},
                                                   {"What the replay assumes", list_assumptions}};
