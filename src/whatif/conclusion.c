#include "whatif/conclusion.h"

#include <math.h>

#include "whatif/phrases.h"
#include "whatif/standings.h"

enum {
    MOST_NAMED = 3
};

/* Less than this shows as no GPU-hours at all. */
#define LEAST_HOURS 0.05

static void G_GNUC_PRINTF(2, 3) say(GStrvBuilder *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(sentences, sentence);
}

static char *tell_wait(const char *whose, Millis before, Millis after)
{
    Phrase from = phrase_time(before);
    Phrase to = phrase_time(after);
    if (g_str_equal(from.text, to.text))
        return g_strdup_printf("leaves the mean wait%s at %s", whose, to.text);
    return g_strdup_printf("%s the mean wait%s from %s to %s", after < before ? "cuts" : "raises",
                           whose, from.text, to.text);
}

/* Of TeamId. */
static GArray *find_worse_teams(const Study *study, const Outcome *outcome)
{
    GArray *teams = standings_rank_teams(study);
    for (guint i = teams->len; i-- > 0;)
        if (!standing_is_worse(&outcome->standings[g_array_index(teams, TeamId, i)]))
            g_array_remove_index(teams, i);
    return teams;
}

char *conclusion_headline(const Study *study)
{
    const Outcome *first = &study->outcomes[1];
    const Standing *alone = &study->outcomes[0].total;
    const Standing *total = &first->total;
    if (!total->jobs)
        return g_strdup("There are no jobs to compare.");
    if (total->impossible_alone == total->jobs)
        return g_strdup_printf("No job could run on what its team owns; with sharing, %s of %s %s.",
                               phrase_count(total->finished).text, phrase_count(total->jobs).text,
                               total->finished == 1 ? "finishes" : "finish");
    GString *out = g_string_new(NULL);
    g_autofree char *wait = tell_wait("", alone->mean_wait, total->mean_wait);
    bool loses = total->mean_delay > STUDY_MARGIN;
    if (!total->compared)
        g_string_append(out, "No job finishes in every case, so waits can't be compared");
    else if (loses)
        g_string_printf(out,
                        "Sharing loses: jobs end %s later on average than with every team alone",
                        phrase_time(total->mean_delay).text);
    else
        g_string_printf(out, "Sharing %s", wait);
    g_autoptr(GArray) worse = find_worse_teams(study, first);
    const char *joint = !loses && total->mean_wait < alone->mean_wait ? "but" : "and";
    if (worse->len == 1)
        g_string_append_printf(out, ", %s team %s is worse off.", joint,
                               (char *)study->teams->pdata[g_array_index(worse, TeamId, 0)]);
    else if (worse->len)
        g_string_append_printf(out, ", %s %u teams are worse off.", joint, worse->len);
    else if (total->worse_off)
        g_string_append_printf(out, ". No team is worse off on average, though %s of %s %s.",
                               phrase_count(total->worse_off).text,
                               phrase_things(total->jobs, "job").text,
                               total->worse_off == 1 ? "is" : "are");
    else
        g_string_append(out, ", and no job is worse off.");
    return g_string_free(out, FALSE);
}

char *conclusion_choice(const Study *study)
{
    const Outcome *first = &study->outcomes[1];
    if (study->outcome_count == 2 || !first->total.common)
        return NULL;
    const Outcome *best = first;
    for (const Outcome *other = first; other < study->outcomes + study->outcome_count; other++)
        if (other->total.finished >= first->total.finished &&
            other->total.common_mean_wait < best->total.common_mean_wait)
            best = other;
    Phrase before = phrase_time(first->total.common_mean_wait);
    Phrase after = phrase_time(best->total.common_mean_wait);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "That is scenario A, %s. ", first->label);
    int64_t more = first->total.common - first->total.compared;
    if (g_str_equal(before.text, after.text)) {
        g_string_append(out, "No other finishes as many jobs with a shorter wait.");
        return g_string_free(out, FALSE);
    }
    g_string_append_printf(out, "Jobs wait least in %s, %s. ", best->name, best->label);
    if (more)
        g_string_append_printf(out, "Counting the %s that would not finish alone, the",
                               phrase_things(more, "job").text);
    g_string_append_printf(out, "%s mean wait is %s there and %s in A.", more ? "" : "The",
                           after.text, before.text);
    return g_string_free(out, FALSE);
}

static char *tell_hours(const Study *study, double hours, double worth, const char *kind)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s %sGPU-hours", phrase_amount(fabs(hours)).text, kind);
    /* More of a cheap model and less of a dear one can be worth less in all. */
    if (study->priced)
        g_string_append_printf(out, " (worth %s)",
                               phrase_money(study, hours < 0 ? -worth : worth).text);
    return g_string_free(out, FALSE);
}

static char *tell_work(const Study *study, const Hours *before, const Hours *after)
{
    double more = after->work - before->work;
    if (fabs(more) < LEAST_HOURS)
        return g_strdup("the same amount of work gets done");
    g_autofree char *hours = tell_hours(study, more, after->work_worth - before->work_worth,
                                        more > 0 ? "more " : "fewer ");
    return g_strdup_printf("%s of work get done", hours);
}

static void say_capacity(GStrvBuilder *out, const Study *study, const Outcome *outcome)
{
    const Outcome *first = &study->outcomes[1];
    double added = outcome->capacity_gpu_hours - first->capacity_gpu_hours;
    if (fabs(added) <= 0.001 * first->capacity_gpu_hours)
        return;
    say(out, "It has %s GPUs, in use %s of the time; A has %s, in use %s.",
        phrase_amount(study_mean_gpus(study, outcome->capacity_gpu_hours)).text,
        phrase_share(outcome->total.hours.held, outcome->capacity_gpu_hours).text,
        phrase_amount(study_mean_gpus(study, first->capacity_gpu_hours)).text,
        phrase_share(first->total.hours.held, first->capacity_gpu_hours).text);
    double more = outcome->total.hours.work - first->total.hours.work;
    if (added > 0)
        say(out, "It adds %s GPU-hours, and further work fills %s of them.",
            phrase_amount(added).text,
            more >= LEAST_HOURS ? phrase_share(more, added).text : "none");
}

static void say_against_first(GStrvBuilder *out, const Study *study, const Outcome *outcome)
{
    const Outcome *first = &study->outcomes[1];
    g_autofree char *wait =
        tell_wait(outcome->total.common == outcome->total.compared ? "" : " of all jobs",
                  first->total.common_mean_wait, outcome->total.common_mean_wait);
    g_autofree char *work = tell_work(study, &first->total.hours, &outcome->total.hours);
    if (outcome->total.common)
        say(out, "Against A, it %s, and %s.", wait, work);
    else
        say(out, "Against A, %s.", work);
    if (outcome->total.finished != first->total.finished)
        say(out, "It finishes %s, where A finishes %s.",
            phrase_things(outcome->total.finished, "job").text,
            phrase_count(first->total.finished).text);
    say_capacity(out, study, outcome);
}

static void say_against_alone(GStrvBuilder *out, const Study *study, const Outcome *outcome)
{
    const Outcome *alone = study->outcomes;
    g_autofree char *work = tell_work(study, &alone->total.hours, &outcome->total.hours);
    say(out, "Against every team alone, %s in %s. GPUs are in use %s of the time, against %s.",
        work, phrase_time(study->period.until - study->period.from).text,
        phrase_share(outcome->total.hours.held, outcome->capacity_gpu_hours).text,
        phrase_share(alone->total.hours.held, alone->capacity_gpu_hours).text);
    /* Using those is no merit of sharing: they could be given to a team. */
    double unowned = study_mean_gpus(study, alone->capacity_gpu_hours - alone->total.hours.owned);
    if (unowned >= 0.5 && alone->total.hours.owned > 0)
        say(out, "The GPUs that nobody owns, %s of %s, stand idle when every team is alone.",
            phrase_amount(unowned).text,
            phrase_amount(study_mean_gpus(study, alone->capacity_gpu_hours)).text);
}

static void say_worse_jobs(GStrvBuilder *out, const Standing *total)
{
    int64_t late = total->worse_off - total->worse_unfinished;
    g_autoptr(GString) sentence = g_string_new(NULL);
    g_string_printf(sentence, "Of %s, %s %s better off than alone and %s worse off",
                    phrase_things(total->jobs, "job").text,
                    total->better_off ? phrase_count(total->better_off).text : "none",
                    total->better_off <= 1 ? "is" : "are",
                    total->worse_off ? phrase_count(total->worse_off).text : "none");
    if (late > 1)
        g_string_append_printf(sentence, ", typically by %s and at most by %s",
                               phrase_time(total->median_delay).text,
                               phrase_time(total->longest_delay).text);
    else if (late)
        g_string_append_printf(sentence, ", by %s", phrase_time(total->longest_delay).text);
    if (total->worse_unfinished)
        g_string_append_printf(sentence, "; %s that would finish alone %s not finish",
                               phrase_count(total->worse_unfinished).text,
                               total->worse_unfinished == 1 ? "does" : "do");
    say(out, "%s.", sentence->str);
}

static void say_worse_teams(GStrvBuilder *out, const Study *study, const Outcome *outcome)
{
    g_autoptr(GArray) teams = find_worse_teams(study, outcome);
    for (guint i = 0; i < MIN(teams->len, MOST_NAMED); i++) {
        TeamId team = g_array_index(teams, TeamId, i);
        const Standing *standing = &outcome->standings[team];
        const char *name = study->teams->pdata[team];
        if (standing->worse_unfinished)
            say(out, "Team %s is worse off: it is left with %s that it would finish alone.", name,
                phrase_things(standing->worse_unfinished, "unfinished job").text);
        else
            say(out, "Team %s is worse off: its jobs end %s later on average than alone.", name,
                phrase_time(standing->mean_delay).text);
    }
    if (teams->len > MOST_NAMED)
        say(out, "In all, %u teams are worse off.", teams->len);
}

static void say_less_work(GStrvBuilder *out, const Study *study, const Outcome *outcome)
{
    TeamId worst = NO_ID;
    int count = 0;
    for (TeamId team = 0; team < study_team_count(study); team++) {
        double gained = standing_gained(&outcome->standings[team]);
        if (gained > -1)
            continue;
        if (!count++ || gained < standing_gained(&outcome->standings[worst]))
            worst = team;
    }
    if (!count)
        return;
    g_autofree char *others = g_strdup_printf(", the most of %d teams that do less", count);
    say(out, "Team %s gets %s fewer GPU-hours of work done than alone%s.",
        (char *)study->teams->pdata[worst],
        phrase_amount(-standing_gained(&outcome->standings[worst])).text, count > 1 ? others : "");
}

GStrv conclusion_findings(const Study *study, const Outcome *outcome)
{
    g_autoptr(GStrvBuilder) out = g_strv_builder_new();
    const Standing *total = &outcome->total;
    if (!total->jobs)
        return g_strv_builder_end(out);
    bool is_first = outcome == &study->outcomes[1];
    if (is_first)
        say_against_alone(out, study, outcome);
    else
        say_against_first(out, study, outcome);
    if (total->impossible_alone < total->jobs)
        say_worse_jobs(out, total);
    say_worse_teams(out, study, outcome);
    say_less_work(out, study, outcome);
    if (total->made_possible < total->impossible_alone)
        say(out, "Of %s that could never have run alone, %s can't finish here either.",
            phrase_things(total->impossible_alone, "job").text,
            phrase_count(total->impossible_alone - total->made_possible).text);
    else if (total->made_possible && is_first)
        say(out, "It runs %s that could never have run alone.",
            phrase_things(total->made_possible, "job").text);
    g_autofree char *lost = tell_hours(study, total->hours.lost, total->hours.lost_worth, "");
    if (total->hours.lost >= LEAST_HOURS)
        say(out, "Stopped jobs lose %s, which don't count as work done.", lost);
    return g_strv_builder_end(out);
}

GStrv conclusion_basis(const Study *study)
{
    g_autoptr(GStrvBuilder) out = g_strv_builder_new();
    const Standing *total = &study->outcomes[0].total;
    say(out,
        "Alone, each team has the machines that it owns in A%s, and starts its jobs by priority "
        "and then in order of arrival. A job is worse off if it ends over 5 minutes later than "
        "it would there, or not at all.",
        study->has_dates ? " at the end of the period" : "");
    if (total->compared < total->jobs)
        say(out, "Waits are of the %s of %s that finish in every case, alone too.%s",
            phrase_count(total->compared).text, phrase_things(total->jobs, "job").text,
            total->common > total->compared
                ? " \"All jobs\" adds those that finish in every scenario, but not alone."
                : "");
    if (study->has_dates)
        say(out, "GPU-hours are of %s. Lost work is of the whole run.", phrase_dates(study).text);
    else
        say(out,
            "GPU-hours are of the first %s, while jobs keep arriving. Lost work is of the whole "
            "run.",
            phrase_time(study->period.until - study->period.from).text);
    if (study->priced)
        say(out,
            "Work is valued at the policy's price for a guaranteed GPU-hour of the cheapest model "
            "that the job accepts%s. The cost of "
            "buying and running the machines is not included.",
            study->has_unpriced ? ", and at nothing where there is none" : "");
    return g_strv_builder_end(out);
}
