/* Each event of a job closes a span of its life, which is counted as waiting or as GPU time. */
#include "sim/summary.h"

#include <math.h>

#include "base/order.h"
#include "sim/explain.h"

typedef struct {
    Figures figures;
    GArray *waits; /* of Millis, one for each finished job */
} Account;

typedef struct {
    Millis since; /* its last event that began a span */
    Millis waited;
    int64_t held_milli[2]; /* by Tier */
} Span;

struct Summary {
    const Scenario *scenario;
    Account *accounts; /* the total, then each team */
    size_t account_count;
    Span *spans; /* by JobId */
    GArray *setbacks;
};

static void clear_setback(void *setback)
{
    g_free(((Setback *)setback)->message);
}

Summary *summary_create(const Scenario *scenario)
{
    Summary *summary = g_new(Summary, 1);
    size_t account_count = catalog_team_count(scenario->catalog) + 1;
    *summary = (Summary){.scenario = scenario,
                         .accounts = g_new0(Account, account_count),
                         .account_count = account_count,
                         .spans = g_new0(Span, trace_job_count(scenario->trace)),
                         .setbacks = g_array_new(FALSE, FALSE, sizeof(Setback))};
    g_array_set_clear_func(summary->setbacks, clear_setback);
    for (size_t i = 0; i < account_count; i++)
        summary->accounts[i].waits = g_array_new(FALSE, FALSE, sizeof(Millis));
    return summary;
}

void summary_destroy(Summary *summary)
{
    if (!summary)
        return;
    for (size_t i = 0; i < summary->account_count; i++)
        g_array_unref(summary->accounts[i].waits);
    g_array_unref(summary->setbacks);
    g_free(summary->spans);
    g_free(summary->accounts);
    g_free(summary);
}

static bool is_rejection(SimEventKind kind)
{
    return kind == SIM_REJECT || kind == SIM_GIVE_UP || kind == SIM_DROP;
}

static bool is_left_over(SimEventKind kind)
{
    return kind == SIM_LEFT_UNSUBMITTED || kind == SIM_LEFT_WAITING || kind == SIM_LEFT_RUNNING;
}

static bool ends_gpu_time(SimEventKind kind)
{
    return kind == SIM_TIER || kind == SIM_RESIZE || kind == SIM_STOP || kind == SIM_FINISH ||
           kind == SIM_LEFT_RUNNING;
}

static double gpu_hours(int64_t gpu_milli, Millis span)
{
    return (double)gpu_milli / MILLI * (double)span / HOUR_MS;
}

static void count(Account *account, const Span *span, const SimEvent *event)
{
    Figures *figures = &account->figures;
    SimEventKind kind = event->kind;
    figures->finished += kind == SIM_FINISH;
    figures->rejected += is_rejection(kind);
    figures->unfinished += is_left_over(kind);
    figures->preemptions += kind == SIM_PREEMPT || kind == SIM_EVICT;
    if (kind == SIM_FINISH)
        g_array_append_val(account->waits, span->waited);
    if (!ends_gpu_time(kind))
        return;
    Millis length = event->time - span->since;
    figures->guaranteed_gpu_hours += gpu_hours(span->held_milli[TIER_GUARANTEED], length);
    figures->borrowed_gpu_hours += gpu_hours(span->held_milli[TIER_BORROWED], length);
    figures->lost_gpu_hours += event->lost_gpu_hours;
}

static void begin_span(Span *span, const SimEvent *event)
{
    if (event->kind == SIM_START)
        span->waited += event->time - span->since;
    const Footprint *footprint = &event->footprint;
    if (footprint->count)
        span->held_milli[TIER_GUARANTEED] = span->held_milli[TIER_BORROWED] = 0;
    for (size_t i = 0; i < footprint->count; i++)
        span->held_milli[footprint->replicas[i].tier] += footprint->gpu_milli;
    if (event->kind == SIM_SUBMIT || event->kind == SIM_START || ends_gpu_time(event->kind))
        span->since = event->time;
}

static void note_setback(Summary *summary, const SimEvent *event)
{
    Setback setback = {.rejected = is_rejection(event->kind),
                       .code = explain_code(summary->scenario, event),
                       .count = 1,
                       .example = event->job};
    for (guint i = 0; i < summary->setbacks->len; i++) {
        Setback *known = &g_array_index(summary->setbacks, Setback, i);
        if (known->rejected == setback.rejected && g_str_equal(known->code, setback.code)) {
            known->count++;
            return;
        }
    }
    setback.message = explain_message(summary->scenario, event);
    g_array_append_val(summary->setbacks, setback);
}

void summary_add(Summary *summary, const SimEvent *event)
{
    if (!sim_event_has_job(event))
        return;
    const TraceJob *job = trace_job(summary->scenario->trace, event->job);
    Span *span = &summary->spans[event->job];
    count(&summary->accounts[0], span, event);
    count(&summary->accounts[job->team + 1], span, event);
    begin_span(span, event);
    if (is_rejection(event->kind) || is_left_over(event->kind))
        note_setback(summary, event);
}

Figures summary_figures(Summary *summary, TeamId team)
{
    Figures figures = summary->accounts[team + 1].figures;
    figures.jobs = figures.finished + figures.rejected + figures.unfinished;
    GArray *waits = summary->accounts[team + 1].waits;
    if (!waits->len)
        return figures;
    double total = 0;
    for (guint i = 0; i < waits->len; i++)
        total += (double)g_array_index(waits, Millis, i);
    figures.mean_wait = llround(total / waits->len);
    g_array_sort(waits, millis_compare);
    figures.p99_wait = g_array_index(waits, Millis, (99 * (size_t)waits->len + 99) / 100 - 1);
    return figures;
}

const GArray *summary_setbacks(const Summary *summary)
{
    return summary->setbacks;
}
