#include "whatif/standings.h"

#include <math.h>

#include "base/order.h"

const WaitBand WAIT_BANDS[WAIT_BAND_COUNT] = {
    {MINUTE_MS, "Under 1 min"}, {10 * MINUTE_MS, "1 to 10 min"}, {HOUR_MS, "10 to 60 min"},
    {6 * HOUR_MS, "1 to 6 h"},  {DAY_MS, "6 to 24 h"},           {NEVER, "A day or more"},
};

/* What a standing's means and quantiles are made from. */
typedef struct {
    Standing *standing;
    GArray *waits;  /* of the compared jobs */
    GArray *delays; /* of those that finish and are worse off */
    double wait_sum;
    double delay_sum;
    double common_wait_sum;
} Tally;

typedef struct {
    JobId id;
    Fate alone;
    Fate here;
    double worth;   /* of one GPU-hour */
    bool is_common; /* it finishes in every scenario */
} Case;

static Tally open_tally(Standing *standing)
{
    standing->most_delayed = NO_ID;
    return (Tally){standing, g_array_new(FALSE, FALSE, sizeof(Millis)),
                   g_array_new(FALSE, FALSE, sizeof(Millis))};
}

static void count_waits(Tally *tally, const Case *job)
{
    tally->standing->common++;
    tally->common_wait_sum += (double)job->here.waited;
    if (job->alone.kind != FATE_FINISHED)
        return;
    g_array_append_val(tally->waits, job->here.waited);
    tally->wait_sum += (double)job->here.waited;
    tally->delay_sum += (double)(job->here.ended_at - job->alone.ended_at);
    size_t band = 0;
    while (band + 1 < WAIT_BAND_COUNT && job->here.waited >= WAIT_BANDS[band].below)
        band++;
    tally->standing->wait_bands[band]++;
}

/* Of a job that the run cut off, all that is known is that it ends after that. */
static Millis earliest_end(Fate fate, Millis until)
{
    return fate.kind == FATE_FINISHED     ? fate.ended_at
           : fate.kind == FATE_UNFINISHED ? until
                                          : NEVER;
}

static bool ends_sooner(Fate a, Fate b, Millis until)
{
    return a.kind == FATE_FINISHED && a.ended_at + STUDY_MARGIN < earliest_end(b, until);
}

static void count_job(Tally *tally, const Case *job, Millis until)
{
    Standing *standing = tally->standing;
    bool is_finished = job->here.kind == FATE_FINISHED;
    standing->work_alone += job->alone.held;
    standing->worth_alone += job->alone.held * job->worth;
    standing->jobs++;
    standing->finished += is_finished;
    if (job->is_common)
        count_waits(tally, job);
    if (job->alone.kind == FATE_IMPOSSIBLE) {
        standing->impossible_alone++;
        standing->made_possible += is_finished;
        return;
    }
    standing->better_off += ends_sooner(job->here, job->alone, until);
    if (!ends_sooner(job->alone, job->here, until))
        return;
    standing->worse_off++;
    standing->worse_unfinished += !is_finished;
    if (!is_finished)
        return;
    Millis delay = job->here.ended_at - job->alone.ended_at;
    g_array_append_val(tally->delays, delay);
    if (delay > standing->longest_delay) {
        standing->longest_delay = delay;
        standing->most_delayed = job->id;
    }
}

static Millis percentile(GArray *values, size_t percent)
{
    g_array_sort(values, millis_compare);
    return values->len ? g_array_index(values, Millis, (percent * values->len + 99) / 100 - 1) : 0;
}

static Millis mean(double sum, int64_t count)
{
    return count ? llround(sum / (double)count) : 0;
}

static void close_tally(Tally *tally)
{
    Standing *standing = tally->standing;
    standing->compared = tally->waits->len;
    standing->mean_wait = mean(tally->wait_sum, standing->compared);
    standing->mean_delay = mean(tally->delay_sum, standing->compared);
    standing->common_mean_wait = mean(tally->common_wait_sum, standing->common);
    standing->p99_wait = percentile(tally->waits, 99);
    standing->median_delay = percentile(tally->delays, 50);
    g_array_unref(tally->waits);
    g_array_unref(tally->delays);
}

static void add_hours(Hours *sum, const Hours *more)
{
    sum->owned += more->owned;
    sum->held += more->held;
    sum->work += more->work;
    sum->work_worth += more->work_worth;
    sum->borrowed += more->borrowed;
    sum->lent += more->lent;
    sum->charges += more->charges;
    sum->lost += more->lost;
    sum->lost_worth += more->lost_worth;
}

static bool finishes_in_every_scenario(const Study *study, JobId id)
{
    for (size_t i = 1; i < study->outcome_count; i++)
        if (study->outcomes[i].fates[id].kind != FATE_FINISHED)
            return false;
    return true;
}

static void draw_up(const Study *study, Outcome *outcome)
{
    g_autofree Tally *tallies = g_new(Tally, study->teams->len);
    Tally total = open_tally(&outcome->total);
    for (TeamId team = 0; team < study_team_count(study); team++)
        tallies[team] = open_tally(&outcome->standings[team]);
    const Trace *trace = outcome->scenario.trace;
    for (JobId id = 0; id < trace_job_count(trace); id++) {
        Case job = {id, study->outcomes[0].fates[id], outcome->fates[id], study->worths[id],
                    finishes_in_every_scenario(study, id)};
        count_job(&total, &job, study->until);
        count_job(&tallies[outcome->teams[trace_job(trace, id)->team]], &job, study->until);
    }
    for (TeamId team = 0; team < study_team_count(study); team++) {
        close_tally(&tallies[team]);
        add_hours(&outcome->total.hours, &outcome->standings[team].hours);
    }
    close_tally(&total);
}

void standings_draw_up(Study *study)
{
    for (size_t i = 0; i < study->outcome_count; i++)
        draw_up(study, &study->outcomes[i]);
}

bool standing_is_worse(const Standing *standing)
{
    return standing->mean_delay > STUDY_MARGIN || standing->worse_unfinished;
}

static bool is_ever_worse(const Study *study, TeamId team)
{
    for (size_t i = 1; i < study->outcome_count; i++)
        if (standing_is_worse(&study->outcomes[i].standings[team]))
            return true;
    return false;
}

static bool takes_part(const Study *study, TeamId team)
{
    for (size_t i = 0; i < study->outcome_count; i++) {
        const Standing *standing = &study->outcomes[i].standings[team];
        if (standing->jobs || standing->hours.owned > 0)
            return true;
    }
    return false;
}

static int compare_teams(const void *left, const void *right, void *context)
{
    const Study *study = context;
    TeamId a = *(const TeamId *)left;
    TeamId b = *(const TeamId *)right;
    if (is_ever_worse(study, a) != is_ever_worse(study, b))
        return is_ever_worse(study, a) ? -1 : 1;
    const Standing *first = study->outcomes[1].standings;
    return (first[a].hours.held < first[b].hours.held) -
           (first[a].hours.held > first[b].hours.held);
}

GArray *standings_rank_teams(const Study *study)
{
    GArray *teams = g_array_new(FALSE, FALSE, sizeof(TeamId));
    for (TeamId team = 0; team < study_team_count(study); team++)
        if (takes_part(study, team))
            g_array_append_val(teams, team);
    g_array_sort_with_data(teams, compare_teams, (void *)study);
    return teams;
}
