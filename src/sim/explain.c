/* The engine's reasons are worded in policy/words.h. This adds those that only a run has. */
#include "sim/explain.h"

#include "policy/words.h"

/* The one of the engine's two reasons that says most about this event. */
static const Reason *main_reason(const SimEvent *event)
{
    return event->reason.code == REASON_NONE ? &event->ownership : &event->reason;
}

const char *explain_code(const Scenario *scenario, const SimEvent *event)
{
    if (sim_event_is_failure(event))
        return "node-failed";
    switch (event->kind) {
    case SIM_GIVE_UP:
        return trace_job(scenario->trace, event->job)->cancelled_at ? "cancelled" : "max-wait";
    case SIM_DROP:
        return "not-requeued";
    case SIM_REJECT:
        return trace_job(scenario->trace, event->job)->refusal
                   ? "not-allowed"
                   : words_reason_code(event->reason.code);
    case SIM_FINISH:
        return event->timed_out ? "time-limit" : NULL;
    case SIM_LEFT_UNSUBMITTED:
        return "not-yet-submitted";
    case SIM_LEFT_RUNNING:
        return "still-running";
    case SIM_WAIT:
    case SIM_LEFT_WAITING:
        return words_reason_code(main_reason(event)->code);
    default:
        return main_reason(event)->code ? words_reason_code(main_reason(event)->code) : NULL;
    }
}

static char *name_job(const void *trace, JobId job)
{
    return g_strconcat("job ", trace_job(trace, job)->name, NULL);
}

static char *explain_rejection(const Names *names, const TraceJob *job, const Reason *reason)
{
    if (job->refusal)
        return g_strdup(job->refusal);
    if (job->models && job->models->error)
        return g_strdup(job->models->error->message);
    return words_rejection(names, reason);
}

static char *explain_giving_up(const Names *names, const TraceJob *job, const SimEvent *event)
{
    g_autofree char *why = words_wait(names, &event->reason, &event->ownership, event->time);
    if (job->cancelled_at)
        return g_strconcat("it was still waiting when it was cancelled: ", why, NULL);
    return g_strdup_printf("it gave up at its max_wait of %s: %s",
                           quantity_duration(job->max_wait).text, why);
}

char *explain_message(const Scenario *scenario, const SimEvent *event)
{
    const Trace *trace = scenario->trace;
    Names names = {scenario->catalog, name_job, trace};
    if (sim_event_is_failure(event))
        return g_strdup_printf("node %s failed",
                               cluster_node(scenario->cluster, event->node)->name);
    switch (event->kind) {
    case SIM_REJECT:
        return explain_rejection(&names, trace_job(trace, event->job), &event->reason);
    case SIM_GIVE_UP:
        return explain_giving_up(&names, trace_job(trace, event->job), event);
    case SIM_DROP:
        return g_strdup("it was preempted, and had asked not to be requeued");
    case SIM_FINISH:
        return g_strdup_printf("it was ended at its time_limit of %s",
                               quantity_duration(trace_job(trace, event->job)->time_limit).text);
    case SIM_LEFT_UNSUBMITTED:
        return g_strdup("it is submitted after the run ends");
    case SIM_LEFT_RUNNING:
        return g_strdup("it was on its GPUs when the run ended");
    case SIM_WAIT:
    case SIM_LEFT_WAITING:
        return words_wait(&names, &event->reason, &event->ownership, event->time);
    default:
        return words_reason(&names, main_reason(event), event->time);
    }
}
