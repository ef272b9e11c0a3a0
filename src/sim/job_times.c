#include "sim/job_times.h"

#include "sim/job_fields.h"
#include "sim/slurm.h"

enum {
    /* Each checkpoint is a step of the run, so without a bound one row could make it endless. */
    MOST_CHECKPOINTS = 10000000
};

static const Remark NEVER_STARTED = {"never-started", "jobs that never started", true};
static const Remark NO_END = {"no-run-time", "jobs with no duration and no end", true};
static const Remark NO_TIME = {"ran-no-time", "jobs that ended as they started", true};
static const Remark DISORDERED = {
    "times-out-of-order", "jobs that end before they start, or start before they are submitted",
    true};
static const Remark STILL_RUNNING = {"still-running",
                                     "jobs that had not ended; each has the time that it had run"};

/* A record of the past has words for what didn't happen. Our own files leave the cell empty. */
static bool is_blank(const Records *records, size_t field)
{
    static const char *const BLANKS[] = {
        "unknown", "none",      "null",           "n/a", "na", "nan", "nat", "-",
        "invalid", "unlimited", "partition_limit"};
    const char *text = sheet_text(records_sheet(records), field);
    for (size_t i = 0; i < G_N_ELEMENTS(BLANKS) && !records_are_ours(records); i++)
        if (g_ascii_strcasecmp(text, BLANKS[i]) == 0)
            return true;
    return !*text;
}

static bool read_span(Records *records, size_t field, Millis *span, GError **error)
{
    Sheet *sheet = records_sheet(records);
    const Layout *layout = records_layout(records);
    return is_blank(records, field) ||
           (layout && layout->separators &&
            slurm_parse_short_duration(sheet_text(sheet, field), span)) ||
           records_span(records, field, span, error);
}

static bool read_moment(Records *records, size_t field, Millis *moment, GError **error)
{
    return is_blank(records, field) || records_moment(records, field, moment, error);
}

static const Remark *judge_run(const Records *records, Millis start, Millis end, TraceJob *job)
{
    if (records_have(records, START) && start == NEVER)
        return &NEVER_STARTED;
    bool is_measured = job->duration != NEVER &&
                       (records_state(records, DURATION) || start == NEVER || end == NEVER);
    if (!is_measured && (start == NEVER || end == NEVER))
        return &NO_END;
    /* An hour less is what putting the clocks back looks like. */
    if (!is_measured && (end < start || start < job->submit - HOUR_MS))
        return &DISORDERED;
    job->duration = is_measured ? job->duration : end - start;
    if (!job->duration && !records_are_ours(records))
        return &NO_TIME;
    return records_have(records, END) && end == NEVER && records_state(records, DURATION)
               ? &STILL_RUNNING
               : NULL;
}

bool times_read(Records *records, TraceJob *job, const Remark **remark, GError **error)
{
    Sheet *sheet = records_sheet(records);
    Millis start = NEVER;
    Millis end = NEVER;
    job->duration = NEVER;
    /* Slurm's Eligible, as a job's submit, is unknown for one that was held to the end. */
    if (records_have(records, START) && is_blank(records, START) && is_blank(records, SUBMIT)) {
        *remark = &NEVER_STARTED;
        return true;
    }
    if (!records_need(records, SUBMIT, error) ||
        (records_are_ours(records) && !records_need(records, DURATION, error)) ||
        !records_moment(records, SUBMIT, &job->submit, error) ||
        !read_moment(records, START, &start, error) || !read_moment(records, END, &end, error) ||
        !read_span(records, DURATION, &job->duration, error))
        return false;
    *remark = judge_run(records, start, end, job);
    if (*remark && (*remark)->is_skipped)
        return true;
    return records_span(records, MAX_WAIT, &job->max_wait, error) &&
           records_span(records, STOP_DELAY, &job->stop_delay, error) &&
           records_span(records, RESTART_COST, &job->restart_cost, error) &&
           records_span(records, GRACE, &job->grace, error) &&
           records_span(records, CHECKPOINT, &job->checkpoint, error) &&
           (!job->checkpoint || job->duration / job->checkpoint <= MOST_CHECKPOINTS ||
            sheet_fail(sheet, CHECKPOINT, error,
                       "the job would save more than %d times; give a longer span",
                       MOST_CHECKPOINTS));
}

bool times_read_limit(Records *records, TraceJob *job, GError **error)
{
    Millis limit = -1;
    if (!read_span(records, TIME_LIMIT, &limit, error))
        return false;
    /* Slurm lets a job run a little past its limit, and the record is of what it really held. */
    bool is_recorded = records_layout(records) && records_state(records, TIME_LIMIT);
    if (limit >= 0)
        job->time_limit = is_recorded ? MAX(limit, job->duration) : limit;
    return true;
}
