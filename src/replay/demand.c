#include "replay/demand.h"

#include "base/order.h"

enum {
    /* The service notes a start a moment after it has decided, which must not turn a close call. */
    SLACK_MS = 100,
    LEAST_GUESS_MS = 1000,
    LEAST_HOLD_MS = 2000, /* a pod says only in which second it was made */
};

/* A job's runs within the period. */
typedef struct {
    const RecordedRun *first; /* or NULL */
    const RecordedRun *final; /* that no interruption ended; or NULL */
    Millis final_length;
    int64_t interruptions;
    Millis interrupted_total; /* each until its notice */
    Millis interrupted_longest;
    int64_t notices;
    Millis stopping; /* after those */
    Millis held;
} Runs;

typedef struct {
    Period period;
    Millis usual_length;
    Millis usual_stop_delay;
    GHashTable *extras; /* a GPtrArray of RecordedJob, by the id of their job */
    Assumptions *assumptions;
} Inference;

static Millis overlap(Millis from, Millis until, Period period)
{
    return MAX(MIN(until, period.until) - MAX(from, period.from), 0);
}

static bool ended_as(const RecordedJob *job, const char *ending)
{
    return g_strcmp0(job->ending, ending) == 0;
}

static bool is_interrupted(const RecordedJob *job, guint index)
{
    const RecordedRun *run = &g_array_index(job->runs, RecordedRun, index);
    return index + 1 < job->runs->len || run->until < job->ended_at || ended_as(job, "preempted");
}

static Runs sum_runs(const RecordedJob *job, Period period)
{
    Runs runs = {0};
    for (guint i = 0; i < job->runs->len; i++) {
        const RecordedRun *run = &g_array_index(job->runs, RecordedRun, i);
        if (run->until <= period.from || run->from >= period.until)
            continue;
        Millis stops_at = MIN(run->notice, run->until);
        Millis working = overlap(run->from, stops_at, period);
        runs.first = runs.first ? runs.first : run;
        runs.held += overlap(run->from, run->until, period);
        if (stops_at >= period.until || !is_interrupted(job, i)) {
            runs.final = run;
            /* One that finished within its notice is done before that comes. */
            runs.final_length = run->notice < period.until ? MAX(working - SLACK_MS, 0) : working;
            continue;
        }
        runs.interruptions++;
        runs.interrupted_total += working;
        runs.interrupted_longest = MAX(runs.interrupted_longest, working);
        runs.notices += run->notice >= period.from && run->notice < NEVER;
        runs.stopping += overlap(run->notice, run->until, period);
    }
    return runs;
}

/* Had it begun again from nothing, its last run would not have been the shorter. One that was never
 * interrupted has shown no loss to go by, so it keeps only what it saved at its checkpoints. */
static bool saves_work(const RecordedJob *job)
{
    if (job->checkpoint_count > 0 && job->runs->len && !is_interrupted(job, 0))
        return false;
    if (job->has_checkpoints || job->runs->len < 2 || is_interrupted(job, job->runs->len - 1))
        return job->has_checkpoints;
    const RecordedRun *last = &g_array_index(job->runs, RecordedRun, job->runs->len - 1);
    for (const RecordedRun *run = last - (job->runs->len - 1); run < last; run++)
        if (MIN(run->notice, run->until) - run->from > last->until - last->from)
            return true;
    return false;
}

static Millis mean_loss(const RecordedJob *job)
{
    int64_t notices = 0;
    for (guint i = 0; i < job->runs->len; i++)
        notices += g_array_index(job->runs, RecordedRun, i).notice < NEVER;
    return job->has_checkpoints && notices ? job->lost_ms / notices : 0;
}

/* 0 if it is not known to save. One that stopped saving gets no credit for early checkpoints. */
static Millis checkpoint_interval(const RecordedJob *job, Period period)
{
    if (job->checkpoint_count <= 0)
        return 0;
    Millis saved = -job->lost_ms;
    Millis unsaved = 0;
    for (guint i = 0; i < job->runs->len; i++) {
        const RecordedRun *run = &g_array_index(job->runs, RecordedRun, i);
        saved += overlap(run->from, run->until, (Period){0, job->last_checkpoint_at});
        unsaved = overlap(run->from, run->until, (Period){job->last_checkpoint_at, period.until});
    }
    return MAX(MAX(saved / job->checkpoint_count, unsaved), MINUTE_MS);
}

static Millis median(GArray *values, Millis otherwise)
{
    g_array_sort(values, millis_compare);
    return values->len ? g_array_index(values, Millis, values->len / 2) : otherwise;
}

static void find_what_is_usual(const Recorded *recorded, Inference *inference)
{
    g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(Millis));
    g_autoptr(GArray) delays = g_array_new(FALSE, FALSE, sizeof(Millis));
    Period period = recorded->period;
    for (guint i = 0; i < recorded->jobs->len; i++) {
        const RecordedJob *job = &g_array_index(recorded->jobs, RecordedJob, i);
        Runs runs = sum_runs(job, period);
        if (runs.final && runs.final->until <= period.until && job->part_of == job->id)
            g_array_append_vals(lengths, &(Millis){runs.final->until - runs.final->from}, 1);
        if (runs.notices)
            g_array_append_vals(delays, &(Millis){runs.stopping / runs.notices}, 1);
    }
    inference->usual_length = MAX(median(lengths, period.until - period.from), LEAST_GUESS_MS);
    inference->usual_stop_delay = median(delays, 0);
}

static GHashTable *gather_extras(const Recorded *recorded)
{
    GHashTable *extras =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < recorded->jobs->len; i++) {
        RecordedJob *job = &g_array_index(recorded->jobs, RecordedJob, i);
        if (job->part_of == job->id)
            continue;
        if (!g_hash_table_contains(extras, &job->part_of))
            g_hash_table_insert(extras, &job->part_of, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(extras, &job->part_of), job);
    }
    return extras;
}

/* They are in the order of their submission. */
static int32_t count_most_at_once(const GPtrArray *extras)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(Millis));
    for (guint i = 0; i < extras->len; i++)
        g_array_append_val(ends, ((const RecordedJob *)extras->pdata[i])->ended_at);
    g_array_sort(ends, millis_compare);
    guint most = 0;
    for (guint i = 0, ended = 0; i < extras->len; i++) {
        Millis at = ((const RecordedJob *)extras->pdata[i])->submitted_at;
        while (ended < i && g_array_index(ends, Millis, ended) <= at)
            ended++;
        most = MAX(most, i + 1 - ended);
    }
    return (int32_t)MIN(most, MOST_REPLICAS - 1);
}

static double gpu_hours(const RecordedJob *job, Millis length)
{
    return (double)job->held_milli / MILLI * (double)length / HOUR_MS;
}

static void add_extras(Wanted *wanted, const Runs *runs, const Inference *inference)
{
    const GPtrArray *extras = g_hash_table_lookup(inference->extras, &wanted->recorded->id);
    if (!extras)
        return;
    Period kept = inference->period;
    if (!wanted->job.keeps_work && runs->final)
        kept.from = MAX(kept.from, runs->final->from);
    Millis work = 0;
    for (guint i = 0; i < extras->len; i++) {
        work += sum_runs(extras->pdata[i], kept).held;
        wanted->course.gpu_hours +=
            gpu_hours(extras->pdata[i], sum_runs(extras->pdata[i], inference->period).held);
    }
    wanted->job.duration += work / wanted->job.replicas.count;
    wanted->job.extra_count = count_most_at_once(extras);
}

/* At least so long that it is still at work when each interruption comes. */
static Millis infer_duration(const TraceJob *job, const Runs *runs, const Inference *inference)
{
    Millis interrupted = job->keeps_work ? runs->interrupted_total : runs->interrupted_longest;
    if (!runs->final)
        return interrupted + inference->usual_length;
    if (!runs->interruptions)
        return runs->final_length;
    Millis kept = job->keeps_work ? interrupted - runs->interruptions * job->restart_cost : 0;
    return MAX(kept + runs->final_length,
               interrupted - (runs->interruptions - 1) * job->restart_cost + SLACK_MS);
}

/* The limit is what the scheduler plans with. It must not cut short what really ran. */
static Millis infer_time_limit(const RecordedJob *job, const Runs *runs, Period period)
{
    if (job->time_limit == NEVER || !runs->first)
        return job->time_limit;
    Millis used = MAX(period.from - runs->first->from, 0);
    return MAX(job->time_limit - used, runs->held + 1);
}

/* NEVER if it is not in the queue or on GPUs within the period. Those that were running come
 * first, so that nothing overtakes them. */
static Millis find_arrival(const RecordedJob *job, const Runs *runs, Period period)
{
    if (runs->first && runs->first->from <= period.from)
        return period.from;
    Millis joined_at = job->queued_at;
    if (job->runs->len)
        joined_at = MIN(joined_at, g_array_index(job->runs, RecordedRun, 0).from);
    return joined_at < period.until ? MAX(joined_at, period.from + 1) : NEVER;
}

static Course trace_course(const RecordedJob *job, const Runs *runs, Period life)
{
    return (Course){.first_start = runs->first ? MAX(runs->first->from, life.from) : life.until,
                    .waited = MAX(life.until - life.from - runs->held, 0),
                    .gpu_hours = gpu_hours(job, runs->held),
                    .preemptions = runs->notices};
}

static void count_assumptions(const Wanted *wanted, const Runs *runs, const Inference *inference)
{
    const RecordedJob *job = wanted->recorded;
    int64_t *counts = inference->assumptions->counts;
    bool has_ended = job->ended_at <= inference->period.until;
    bool was_cancelled = has_ended && (ended_as(job, "cancelled") || ended_as(job, "deleted"));
    bool was_dropped = has_ended && ended_as(job, "preempted");
    counts[ASSUMED_RUNNING_AT_START] += wanted->was_running;
    counts[ASSUMED_WAITING_AT_START] +=
        !wanted->was_running && job->queued_at <= inference->period.from;
    counts[ASSUMED_RUNNING_AT_END] += !has_ended && runs->final;
    counts[ASSUMED_WAITING_AT_END] += !has_ended && !runs->final;
    counts[ASSUMED_CANCELLED_WAITING] += wanted->job.cancelled_at != 0;
    counts[ASSUMED_CANCELLED_RUNNING] += was_cancelled && runs->final;
    counts[ASSUMED_FAILED] += has_ended && job->has_failed && !was_dropped;
    counts[ASSUMED_NOT_REQUEUED] += was_dropped;
    counts[ASSUMED_LENGTH] += !runs->final;
    counts[ASSUMED_RESTARTED] += runs->interruptions && runs->final && !wanted->job.keeps_work;
    counts[ASSUMED_RESUMED] += wanted->job.keeps_work;
    counts[ASSUMED_CHECKPOINTS] += wanted->job.checkpoint && !wanted->job.keeps_work;
    counts[ASSUMED_HELD] +=
        job->queued_at > job->submitted_at + LEAST_HOLD_MS && !job->is_unmanaged;
    counts[ASSUMED_ELASTIC] += wanted->job.extra_count > 0;
    counts[ASSUMED_MIXED_GANG] += job->is_mixed;
    counts[ASSUMED_INTERACTIVE] += job->is_interactive;
    counts[ASSUMED_IDLE] += job->was_idle;
    counts[ASSUMED_PODS] += job->namespace != NULL;
    counts[ASSUMED_WATCHED] += job->is_unmanaged;
}

static void add_job(GArray *list, const RecordedJob *job, const Inference *inference)
{
    Period period = inference->period;
    Runs runs = sum_runs(job, period);
    Millis arrival = find_arrival(job, &runs, period);
    if (arrival == NEVER) {
        inference->assumptions->counts[ASSUMED_NEVER_QUEUED]++;
        return;
    }
    Period life = {arrival, CLAMP(job->ended_at, arrival, period.until)};
    bool left_queue = job->ended_at <= period.until && !runs.final && !ended_as(job, "preempted");
    Wanted wanted = {
        job,
        {.class = job->class,
         .priority = job->priority,
         .replicas = job->replicas,
         .requeue = job->requeue || job->is_unmanaged || job->runs->len > 1,
         .never_preempts = job->never_preempts,
         .grace = job->grace,
         .submit = arrival,
         .time_limit = infer_time_limit(job, &runs, period),
         .max_wait = left_queue ? life.until - arrival : NEVER,
         .cancelled_at = left_queue ? life.until : 0,
         .stop_delay = runs.notices ? runs.stopping / runs.notices : inference->usual_stop_delay,
         .checkpoint = checkpoint_interval(job, period),
         .keeps_work = saves_work(job),
         .restart_cost = mean_loss(job)},
        .was_running = arrival == period.from,
        .course = trace_course(job, &runs, life)};
    wanted.job.duration = infer_duration(&wanted.job, &runs, inference);
    add_extras(&wanted, &runs, inference);
    count_assumptions(&wanted, &runs, inference);
    g_array_append_val(list, wanted);
}

GArray *demand_infer(const Recorded *recorded, Assumptions *assumptions)
{
    g_autoptr(GHashTable) extras = gather_extras(recorded);
    Inference inference = {recorded->period, .extras = extras, .assumptions = assumptions};
    find_what_is_usual(recorded, &inference);
    bool is_watched = recorded_is_watched(recorded);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Wanted));
    for (guint i = 0; i < recorded->jobs->len; i++) {
        const RecordedJob *job = &g_array_index(recorded->jobs, RecordedJob, i);
        if (job->is_unmanaged && !is_watched)
            assumptions->counts[ASSUMED_UNMANAGED]++;
        else if (job->part_of == job->id)
            add_job(list, job, &inference);
    }
    return list;
}
