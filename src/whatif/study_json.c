#include "whatif/study_json.h"

#include <math.h>

#include "whatif/conclusion.h"
#include "whatif/standings.h"

static json_t *rounded(double value)
{
    return json_real(round(value * MILLI) / MILLI + 0.0); /* the sum turns -0 into 0 */
}

static json_t *seconds_if(int64_t jobs, Millis time)
{
    return jobs ? json_milli(time) : json_null();
}

static json_t *sentences_json(GStrv sentences)
{
    json_t *list = json_array();
    for (char **sentence = sentences; *sentence; sentence++)
        json_array_append_new(list, json_text(*sentence));
    g_strfreev(sentences);
    return list;
}

static json_t *bands_json(const Standing *of)
{
    json_t *bands = json_array();
    for (size_t i = 0; i < WAIT_BAND_COUNT; i++)
        json_array_append_new(bands,
                              json_pack("{so sI}", "below_s", json_seconds(WAIT_BANDS[i].below),
                                        "jobs", (json_int_t)of->wait_bands[i]));
    return bands;
}

static json_t *money_json(const Study *study, const Standing *of)
{
    const Hours *hours = &of->hours;
    if (!study->priced)
        return json_null();
    return json_pack("{so so so so}", "work", rounded(hours->work_worth), "gained",
                     rounded(standing_gained_worth(of)), "lost", rounded(hours->lost_worth),
                     "charged", rounded(hours->charges));
}

static void add_standing(json_t *object, const Study *study, const Outcome *outcome, TeamId team)
{
    const Standing *of = outcome_standing(outcome, team);
    int64_t late = of->worse_off - of->worse_unfinished;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"jobs", json_integer(of->jobs)},
        {"finished", json_integer(of->finished)},
        {"compared", json_integer(of->compared)},
        {"mean_wait_s", seconds_if(of->compared, of->mean_wait)},
        {"p99_wait_s", seconds_if(of->compared, of->p99_wait)},
        {"mean_delay_s", seconds_if(of->compared, of->mean_delay)},
        {"finished_in_every_scenario", json_integer(of->common)},
        {"all_jobs_mean_wait_s",
         seconds_if(outcome == study->outcomes ? 0 : of->common, of->common_mean_wait)},
        {"impossible_alone", json_integer(of->impossible_alone)},
        {"made_possible", json_integer(of->made_possible)},
        {"better_off", json_integer(of->better_off)},
        {"worse_off", json_integer(of->worse_off)},
        {"worse_off_unfinished", json_integer(of->worse_unfinished)},
        {"worse_off_median_s", seconds_if(late, of->median_delay)},
        {"worse_off_most_s", seconds_if(late, of->longest_delay)},
        {"worst_job",
         json_text(late ? trace_job(outcome->scenario.trace, of->most_delayed)->name : NULL)},
        {"is_worse_off", json_boolean(standing_is_worse(of))},
        {"owned_gpu_hours", rounded(of->hours.owned)},
        {"held_gpu_hours", rounded(of->hours.held)},
        {"work_gpu_hours", rounded(of->hours.work)},
        {"gained_gpu_hours", rounded(standing_gained(of))},
        {"beyond_owned_gpu_hours", rounded(of->hours.borrowed)},
        {"lent_gpu_hours", rounded(of->hours.lent)},
        {"lost_gpu_hours", rounded(of->hours.lost)},
        {"money", money_json(study, of)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i].key, fields[i].value);
}

static json_t *team_name(const Study *study, TeamId team)
{
    return json_text(team == NO_ID ? NULL : study->teams->pdata[team]);
}

static json_t *outcome_json(const Study *study, const Outcome *outcome, const GArray *teams)
{
    json_t *object =
        json_pack("{ss so so}", "name", outcome->name, "label", json_text(outcome->label),
                  "capacity_gpu_hours", rounded(outcome->capacity_gpu_hours));
    add_standing(object, study, outcome, NO_ID);
    json_object_set_new(object, "waits", bands_json(&outcome->total));
    json_t *list = json_array();
    for (guint i = 0; i < teams->len; i++) {
        TeamId team = g_array_index(teams, TeamId, i);
        json_t *entry = json_pack("{so}", "name", team_name(study, team));
        add_standing(entry, study, outcome, team);
        json_array_append_new(list, entry);
    }
    json_object_set_new(object, "teams", list);
    return object;
}

static json_t *loans_json(const Study *study, const GArray *loans)
{
    json_t *list = json_array();
    for (guint i = 0; i < loans->len; i++) {
        const Loan *loan = &g_array_index(loans, Loan, i);
        json_array_append_new(list,
                              json_pack("{so so so}", "lender", team_name(study, loan->lender),
                                        "borrower", team_name(study, loan->borrower), "gpu_hours",
                                        rounded(loan->gpu_hours)));
    }
    return list;
}

json_t *study_json(const Study *study)
{
    g_autoptr(GArray) teams = standings_rank_teams(study);
    json_t *scenarios = json_array();
    for (size_t i = 1; i < study->outcome_count; i++) {
        const Outcome *outcome = &study->outcomes[i];
        json_t *scenario = outcome_json(study, outcome, teams);
        json_object_set_new(scenario, "loans", loans_json(study, outcome->loans));
        json_object_set_new(scenario, "findings",
                            sentences_json(conclusion_findings(study, outcome)));
        json_array_append_new(scenarios, scenario);
    }
    g_autofree char *headline = conclusion_headline(study);
    return json_pack("{so so so so so so so}", "conclusion", json_text(headline), "basis",
                     sentences_json(conclusion_basis(study)), "from_s",
                     json_milli(study->period.from), "until_s", json_milli(study->period.until),
                     "currency", json_text(study->priced ? study->priced->prices.currency : NULL),
                     "alone", outcome_json(study, study->outcomes, teams), "scenarios", scenarios);
}
