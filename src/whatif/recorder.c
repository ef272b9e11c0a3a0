#include "whatif/recorder.h"

#include "whatif/loans.h"

typedef struct {
    Millis since; /* its last change */
    PoolId pool;
    int64_t held_milli[2]; /* by Tier */
    double held_past_end;  /* GPU-hours since its start that are after the period */
} Track;

struct Recorder {
    const Study *study;
    Outcome *outcome;
    Loans *loans;
    Track *tracks; /* by JobId */
    Millis ownership_due;
};

Recorder *recorder_create(Study *study, size_t scenario)
{
    Outcome *outcome = &study->outcomes[scenario + 1];
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){study, outcome, loans_create(outcome, study),
                           g_new0(Track, trace_job_count(outcome->scenario.trace))};
    return recorder;
}

void recorder_finish(Recorder *recorder)
{
    loans_finish(recorder->loans);
    g_free(recorder->tracks);
    g_free(recorder);
}

/* The engine is asked only about a decision that it has just made: at other times a question would
 * have it lay the cluster out early, which could change the run. No event tells of a booking or a
 * drain, so it is asked again after a minute. */
static void follow_ownership(Recorder *recorder, const SimEvent *event)
{
    SimEventKind kind = event->kind;
    if (!sim_event_has_job(event))
        recorder->ownership_due = 0;
    bool is_decision = kind == SIM_START || kind == SIM_WAIT || kind == SIM_TIER ||
                       kind == SIM_PREEMPT || kind == SIM_SHORTFALL;
    if (!is_decision || event->time < recorder->ownership_due)
        return;
    loans_read_ownership(recorder->loans, event->engine, event->time);
    recorder->ownership_due = event->time + MINUTE_MS;
}

/* Closes the job's tenure, and opens one with the event's footprint, which may be empty. */
static void change_holding(Recorder *recorder, TeamId team, Track *track, const SimEvent *event)
{
    Stretch time = {track->since, event->time};
    Millis past_end = stretch_overlap(time, (Stretch){recorder->study->period.until, NEVER});
    int64_t more_milli = (int64_t)event->footprint.count * event->footprint.gpu_milli;
    for (Tier tier = TIER_BORROWED; tier <= TIER_GUARANTEED; tier++) {
        int64_t held = track->held_milli[tier];
        outcome_add_tenure(recorder->outcome, recorder->study,
                           (Tenure){event->job, track->pool, tier, held, time});
        track->held_past_end += gpu_hours_of(held, past_end);
        track->held_milli[tier] = 0;
        more_milli -= held;
    }
    for (size_t i = 0; i < event->footprint.count; i++)
        track->held_milli[event->footprint.replicas[i].tier] += event->footprint.gpu_milli;
    track->since = event->time;
    if (more_milli)
        loans_change_use(recorder->loans, team, track->pool, more_milli, event->time);
}

/* What is lost is the latest work, so that which was done after the period goes first. */
static void count_loss(Recorder *recorder, TeamId team, Track *track, const SimEvent *event)
{
    double lost = event->lost_gpu_hours;
    double in_period = MAX(lost - track->held_past_end, 0);
    track->held_past_end = 0;
    if (lost <= 0)
        return;
    Hours *hours = outcome_hours(recorder->outcome, team);
    double worth = recorder->study->worths[event->job];
    hours->lost += lost;
    hours->lost_worth += lost * worth;
    hours->work -= in_period;
    hours->work_worth -= in_period * worth;
}

/* A job that this policy's time limit cuts shorter than the first's would has not ended sooner. */
static FateKind judge_finish(const Recorder *recorder, const SimEvent *event)
{
    Millis limit = trace_job(recorder->outcome->scenario.trace, event->job)->time_limit;
    Millis usual = trace_job(recorder->study->outcomes->scenario.trace, event->job)->time_limit;
    return event->timed_out && limit < usual ? FATE_FAILED : FATE_FINISHED;
}

void recorder_add(Recorder *recorder, const SimEvent *event)
{
    follow_ownership(recorder, event);
    if (!sim_event_has_job(event))
        return;
    TeamId team = trace_job(recorder->outcome->scenario.trace, event->job)->team;
    Track *track = &recorder->tracks[event->job];
    Fate *fate = &recorder->outcome->fates[event->job];
    switch (event->kind) {
    case SIM_SUBMIT:
        track->since = event->time;
        break;
    case SIM_START:
        fate->waited += event->time - track->since;
        track->pool = engine_job(event->engine, event->job).pool;
        change_holding(recorder, team, track, event);
        break;
    case SIM_TIER:
    case SIM_RESIZE:
    case SIM_LEFT_RUNNING:
        change_holding(recorder, team, track, event);
        break;
    case SIM_STOP:
    case SIM_FINISH:
        change_holding(recorder, team, track, event);
        count_loss(recorder, team, track, event);
        fate->ended_at = event->time;
        fate->kind = event->kind == SIM_FINISH ? judge_finish(recorder, event) : FATE_UNFINISHED;
        break;
    case SIM_REJECT:
    case SIM_GIVE_UP:
    case SIM_DROP:
        fate->kind = FATE_FAILED;
        break;
    default:
        break;
    }
}
