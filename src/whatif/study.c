#include "whatif/study.h"

#include <math.h>

#include "policy/model.h"
#include "whatif/alone.h"
#include "whatif/standings.h"

/* Until the last job is submitted, and a typical job's length more: what is done after that is a
 * backlog, which every scenario works off in the end. */
static Stretch find_period(const Trace *trace, Millis until)
{
    JobId count = trace_job_count(trace);
    Stretch period = {count ? NEVER : 0, 0};
    double mean_duration = 0;
    for (JobId id = 0; id < count; id++) {
        const TraceJob *job = trace_job(trace, id);
        period.from = MIN(period.from, job->submit);
        period.until = MAX(period.until, job->submit);
        mean_duration += (double)job->duration / (double)count;
    }
    period.until = MAX(MIN(period.until + llround(mean_duration), until), period.from);
    return period;
}

static void add_teams(Study *study, Outcome *outcome, GHashTable *ids)
{
    const Catalog *catalog = outcome->scenario.catalog;
    size_t count = catalog_team_count(catalog);
    outcome->teams = g_new(TeamId, count);
    for (TeamId id = 0; id < (TeamId)count; id++) {
        char *name = catalog_team(catalog, id)->name;
        if (!g_hash_table_contains(ids, name)) {
            g_hash_table_insert(ids, name, GUINT_TO_POINTER(study->teams->len));
            g_ptr_array_add(study->teams, name);
        }
        outcome->teams[id] = GPOINTER_TO_INT(g_hash_table_lookup(ids, name));
    }
}

/* An exact name beats a part of one, and otherwise the last that fits counts. */
static double find_price(const GArray *prices, const char *model, double otherwise)
{
    ModelMatch best = MATCH_PART;
    for (guint i = 0; i < prices->len; i++) {
        const PolicyAmount *price = &g_array_index(prices, PolicyAmount, i);
        ModelMatch match = model_match_price(price->model, model);
        if (match >= best) {
            best = match;
            otherwise = (double)price->gpu_milli / MILLI;
        }
    }
    return otherwise;
}

/* The lowest price of the models that the job accepts, or -1 if none has one. */
static double find_worth(const double *prices, size_t pool_count, const TraceJob *job)
{
    const GArray *accepted = job->models ? job->models->pools : NULL;
    size_t count = accepted ? accepted->len : job->models ? 0 : pool_count;
    double worth = -1;
    for (size_t i = 0; i < count; i++) {
        double price = prices[accepted ? (size_t)g_array_index(accepted, PoolId, i) : i];
        if (price >= 0 && (worth < 0 || price < worth))
            worth = price;
    }
    return worth;
}

/* A job's work is worth the same in every outcome, so that neither a change of prices nor running
 * on a dearer model passes for a gain. The first scenario that can price it does. */
static void set_worths(Study *study)
{
    JobId job_count = trace_job_count(study->outcomes->scenario.trace);
    study->worths = g_new0(double, job_count);
    if (!study->priced)
        return;
    g_autofree bool *is_priced = g_new0(bool, job_count);
    for (size_t i = 1; i < study->outcome_count; i++) {
        const Scenario *scenario = &study->outcomes[i].scenario;
        size_t pool_count = catalog_pool_count(scenario->catalog);
        g_autofree double *prices = g_new(double, pool_count);
        for (size_t pool = 0; pool < pool_count; pool++)
            prices[pool] = find_price(study->priced->prices.guaranteed,
                                      catalog_pool_model(scenario->catalog, (PoolId)pool), -1);
        for (JobId id = 0; id < job_count; id++) {
            if (is_priced[id])
                continue;
            double worth = find_worth(prices, pool_count, trace_job(scenario->trace, id));
            is_priced[id] = worth >= 0;
            study->worths[id] = MAX(worth, 0);
        }
    }
    for (JobId id = 0; id < job_count; id++)
        study->has_unpriced |= !is_priced[id];
}

static void set_rates(const Study *study, Outcome *outcome)
{
    const Catalog *catalog = outcome->scenario.catalog;
    outcome->rates = g_new0(Rates, catalog_pool_count(catalog));
    if (!study->priced)
        return;
    const PolicyPrices *common = &study->priced->prices;
    const PolicyPrices *own = &catalog_policy(catalog)->prices;
    if (g_strcmp0(own->currency, common->currency) != 0)
        own = common;
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        const char *model = catalog_pool_model(catalog, pool);
        Rates *rates = &outcome->rates[pool];
        rates->by_tier[TIER_GUARANTEED] = find_price(own->guaranteed, model, 0);
        rates->by_tier[TIER_BORROWED] =
            find_price(own->borrowed, model, rates->by_tier[TIER_GUARANTEED]);
        rates->idle = find_price(own->idle, model, 0);
    }
}

Study *study_create(const Scenario *scenarios, char *const *labels, size_t count,
                    const Stretch *period, Millis until)
{
    g_assert(count >= 1 && count <= MOST_SCENARIOS);
    Study *study = g_new(Study, 1);
    *study = (Study){.period = period ? *period : find_period(scenarios->trace, until),
                     .has_dates = period || trace_has_dates(scenarios->trace),
                     .until = until,
                     .teams = g_ptr_array_new(),
                     .outcome_count = count + 1};
    study->outcomes[0] =
        (Outcome){g_strdup("Alone"), g_strdup("every team on what it owns"), scenarios[0]};
    for (size_t i = 0; i < count; i++) {
        study->outcomes[i + 1] =
            (Outcome){g_strdup_printf("%c", (char)('A' + i)), g_strdup(labels[i]), scenarios[i]};
        const Policy *policy = catalog_policy(scenarios[i].catalog);
        if (!study->priced && policy->prices.currency)
            study->priced = policy;
    }
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i <= count; i++)
        add_teams(study, &study->outcomes[i], ids);
    for (Outcome *outcome = study->outcomes; outcome <= study->outcomes + count; outcome++) {
        set_rates(study, outcome);
        outcome->fates = g_new0(Fate, trace_job_count(scenarios->trace));
        outcome->standings = g_new0(Standing, study->teams->len);
        outcome->timeline = g_malloc0_n(study->teams->len, sizeof *outcome->timeline);
        outcome->loans = g_array_new(FALSE, FALSE, sizeof(Loan));
    }
    set_worths(study);
    return study;
}

void study_destroy(Study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->outcome_count; i++) {
        Outcome *outcome = &study->outcomes[i];
        g_array_unref(outcome->loans);
        g_free(outcome->timeline);
        g_free(outcome->standings);
        g_free(outcome->fates);
        g_free(outcome->rates);
        g_free(outcome->teams);
        g_free(outcome->label);
        g_free(outcome->name);
    }
    g_free(study->worths);
    g_ptr_array_unref(study->teams);
    g_free(study);
}

void study_conclude(Study *study)
{
    alone_play(&study->outcomes[0], study);
    study->outcomes[0].capacity_gpu_hours = study->outcomes[1].capacity_gpu_hours;
    standings_draw_up(study);
}

void outcome_add_tenure(Outcome *outcome, const Study *study, Tenure tenure)
{
    Stretch period = study->period;
    double held = gpu_hours_of(tenure.gpu_milli, stretch_overlap(tenure.time, period));
    if (held <= 0)
        return;
    TeamId team = trace_job(outcome->scenario.trace, tenure.job)->team;
    Hours *hours = outcome_hours(outcome, team);
    const Rates *rates = &outcome->rates[tenure.pool];
    outcome->fates[tenure.job].held += held;
    hours->held += held;
    hours->work += held;
    hours->work_worth += held * study->worths[tenure.job];
    hours->charges += held * rates->by_tier[tenure.tier];

    double slice_ms = (double)(period.until - period.from) / TIMELINE_SLICES;
    double from = MAX((double)(tenure.time.from - period.from) / slice_ms, 0);
    double until = MIN((double)(tenure.time.until - period.from) / slice_ms, TIMELINE_SLICES);
    double *slices = outcome->timeline[outcome->teams[team]];
    for (int slice = (int)from; slice < until; slice++)
        slices[slice] +=
            (double)tenure.gpu_milli / MILLI * (MIN(until, slice + 1) - MAX(from, slice));
}
