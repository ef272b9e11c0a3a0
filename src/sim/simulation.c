/* The run takes appointments off an agenda, one at a time. Each tells the engine of something, and
 * books a scheduling pass for the same instant; the order of the steps makes that pass follow all
 * exits and arrivals, and makes jobs give up only once the instant has settled.
 *
 * A job has at most one appointment: to give up while it waits, to save or finish while it runs,
 * and to stop once it has notice. */
#include "sim/simulation.h"

#include "sim/agenda.h"

typedef enum {
    PHASE_UNSUBMITTED,
    PHASE_WAITING,
    PHASE_RUNNING,
    PHASE_STOPPING,
    PHASE_ENDED,
} Phase;

typedef struct {
    Phase phase;
    bool has_started;
    Appointment next;
    Millis saved;        /* work that a preemption can't undo */
    Millis saved_before; /* that, as of its last start */
    Millis started_at;
} Progress;

typedef struct {
    const Cluster *cluster;
    const Trace *trace;
    Millis grace;
    SimObserver observe;
    void *context;

    Engine *engine;
    Agenda *agenda;
    Millis now;
    Appointment timer; /* the engine's */
    Progress *jobs;    /* by JobId */
    GArray *arrivals;  /* of JobId, the last to arrive first */
    GTree *placed;     /* the ids of the jobs that are running or stopping */
    JobId unended_count;
} Simulation;

static void tell(const Simulation *sim, SimEvent event)
{
    event.time = sim->now;
    sim->observe(sim->context, &event);
}

static void book(Simulation *sim, JobId id, Step step, Millis time)
{
    Progress *job = &sim->jobs[id];
    agenda_cancel(sim->agenda, job->next);
    job->next = (Appointment){time, step, id};
    agenda_add(sim->agenda, job->next);
}

static void set_phase(Simulation *sim, JobId id, Phase phase)
{
    sim->jobs[id].phase = phase;
    sim->unended_count -= phase == PHASE_ENDED;
    if (phase == PHASE_RUNNING || phase == PHASE_STOPPING)
        g_tree_insert(sim->placed, GSIZE_TO_POINTER(id), NULL);
    else
        g_tree_remove(sim->placed, GSIZE_TO_POINTER(id));
}

/* ---- A job's life ---- */

static Millis total_work(const TraceJob *job)
{
    return MIN(job->duration, job->time_limit);
}

static Millis lost_since_start(const Simulation *sim, JobId id)
{
    const Progress *job = &sim->jobs[id];
    return sim->now - job->started_at - (job->saved - job->saved_before);
}

/* Only the next arrival is on the agenda, which keeps that small. */
static void book_next_arrival(Simulation *sim)
{
    if (!sim->arrivals->len)
        return;
    JobId id = g_array_index(sim->arrivals, JobId, sim->arrivals->len - 1);
    g_array_set_size(sim->arrivals, sim->arrivals->len - 1);
    book(sim, id, STEP_ARRIVE, trace_job(sim->trace, id)->submit);
}

static void arrive(Simulation *sim, JobId id)
{
    const TraceJob *job = trace_job(sim->trace, id);
    tell(sim, (SimEvent){SIM_SUBMIT, .job = id});
    Reason refusal = reason_new(REASON_NO_SUCH_MODEL);
    if (!job->refusal && (!job->models || job->models->pools)) {
        JobSpec spec = trace_job_spec(sim->trace, id);
        refusal = engine_submit(sim->engine, &spec, sim->now);
    }
    if (refusal.code == REASON_NONE) {
        set_phase(sim, id, PHASE_WAITING);
        book(sim, id, STEP_GIVE_UP, sim->now + job->max_wait);
    } else {
        set_phase(sim, id, PHASE_ENDED);
        tell(sim, (SimEvent){SIM_REJECT, .job = id, .reason = refusal});
    }
    book_next_arrival(sim);
}

static void tell_why_waiting(Simulation *sim, SimEventKind kind, JobId id)
{
    JobStatus status = engine_job(sim->engine, id);
    tell(sim, (SimEvent){kind, .job = id, .reason = status.reason, .ownership = status.ownership});
}

static void give_up(Simulation *sim, JobId id)
{
    tell_why_waiting(sim, SIM_GIVE_UP, id);
    engine_remove(sim->engine, id, sim->now);
    set_phase(sim, id, PHASE_ENDED);
}

/* Works on from what is saved, up to the next checkpoint or the end. */
static void work_from(Simulation *sim, JobId id, Millis time)
{
    const TraceJob *job = trace_job(sim->trace, id);
    Millis left = total_work(job) - sim->jobs[id].saved;
    if (job->checkpoint && job->checkpoint < left)
        book(sim, id, STEP_CHECKPOINT, time + job->checkpoint);
    else
        book(sim, id, STEP_FINISH, time + left);
}

static void start(Simulation *sim, const Decision *decision)
{
    JobId id = decision->job;
    const TraceJob *job = trace_job(sim->trace, id);
    Progress *progress = &sim->jobs[id];
    work_from(sim, id, sim->now + (progress->has_started ? job->restart_cost : 0));
    set_phase(sim, id, PHASE_RUNNING);
    progress->has_started = true;
    progress->started_at = sim->now;
    progress->saved_before = progress->saved;

    g_autofree Placement *placement = g_new(Placement, job->replicas.count);
    for (int32_t replica = 0; replica < job->replicas.count; replica++)
        placement[replica] = engine_job_replica(sim->engine, id, replica);
    tell(sim, (SimEvent){SIM_START, .job = id, .tier = decision->tier, .placement = placement,
                         .ownership = decision->ownership});
}

static void save(Simulation *sim, JobId id)
{
    sim->jobs[id].saved += trace_job(sim->trace, id)->checkpoint;
    engine_checkpoint(sim->engine, id, sim->now);
    work_from(sim, id, sim->now);
}

static void finish(Simulation *sim, JobId id)
{
    sim->jobs[id].saved = total_work(trace_job(sim->trace, id));
    engine_remove(sim->engine, id, sim->now);
    set_phase(sim, id, PHASE_ENDED);
    tell(sim, (SimEvent){SIM_FINISH, .job = id, .lost_ms = lost_since_start(sim, id)});
}

static void give_notice(Simulation *sim, const Decision *decision)
{
    JobId id = decision->job;
    set_phase(sim, id, PHASE_STOPPING);
    book(sim, id, STEP_STOP, sim->now + MIN(trace_job(sim->trace, id)->stop_delay, sim->grace));
    tell(sim, (SimEvent){SIM_PREEMPT, .job = id, .reason = decision->reason});
}

static void stop(Simulation *sim, JobId id)
{
    engine_requeue(sim->engine, id, sim->now);
    set_phase(sim, id, PHASE_WAITING);
    tell(sim, (SimEvent){SIM_STOP, .job = id, .lost_ms = lost_since_start(sim, id)});
}

/* ---- Nodes ---- */

static bool is_on_node(const Simulation *sim, JobId id, NodeId node)
{
    for (int32_t replica = 0; replica < trace_job(sim->trace, id)->replicas.count; replica++)
        if (engine_job_replica(sim->engine, id, replica).node == node)
            return true;
    return false;
}

static void fail_node(Simulation *sim, NodeId node)
{
    cluster_set_node(sim->cluster, node, true, sim->engine);
    tell(sim, (SimEvent){SIM_NODE_DOWN, .node = node});
    for (GTreeNode *at = g_tree_node_first(sim->placed); at; at = g_tree_node_next(at)) {
        JobId id = (JobId)GPOINTER_TO_SIZE(g_tree_node_key(at));
        if (!is_on_node(sim, id, node))
            continue;
        if (sim->jobs[id].phase == PHASE_RUNNING)
            tell(sim, (SimEvent){SIM_EVICT, .job = id, .node = node});
        book(sim, id, STEP_STOP, sim->now);
    }
}

static void restore_node(Simulation *sim, NodeId node)
{
    cluster_set_node(sim->cluster, node, false, sim->engine);
    tell(sim, (SimEvent){SIM_NODE_UP, .node = node});
}

/* ---- The run ---- */

static void carry_out(Simulation *sim, const Decision *decision)
{
    SimEvent event = {.job = decision->job,
                      .tier = decision->tier,
                      .reason = decision->reason,
                      .ownership = decision->ownership};
    switch (decision->kind) {
    case DECISION_START:
        start(sim, decision);
        return;
    case DECISION_PREEMPT:
        give_notice(sim, decision);
        return;
    case DECISION_WAIT:
        event.kind = SIM_WAIT;
        break;
    case DECISION_TIER:
        event.kind = SIM_TIER;
        break;
    case DECISION_SHORTFALL:
        event.kind = SIM_SHORTFALL;
        break;
    }
    tell(sim, event);
}

static void schedule(Simulation *sim)
{
    Decisions decisions = engine_schedule_until_notice(sim->engine, sim->now);
    for (size_t i = 0; i < decisions.count; i++)
        carry_out(sim, &decisions.items[i]);
    agenda_cancel(sim->agenda, sim->timer);
    sim->timer = (Appointment){decisions.unfinished ? sim->now : engine_next_timer(sim->engine),
                               STEP_SCHEDULE};
    g_assert(decisions.unfinished || sim->timer.time > sim->now);
    agenda_add(sim->agenda, sim->timer);
}

static void keep_appointment(Simulation *sim, Appointment appointment)
{
    sim->now = appointment.time;
    switch (appointment.step) {
    case STEP_FINISH:
        finish(sim, appointment.subject);
        break;
    case STEP_STOP:
        stop(sim, appointment.subject);
        break;
    case STEP_CHECKPOINT:
        save(sim, appointment.subject);
        break;
    case STEP_NODE_DOWN:
        fail_node(sim, (NodeId)appointment.subject);
        break;
    case STEP_NODE_UP:
        restore_node(sim, (NodeId)appointment.subject);
        break;
    case STEP_ARRIVE:
        arrive(sim, appointment.subject);
        break;
    case STEP_GIVE_UP:
        give_up(sim, appointment.subject);
        break;
    case STEP_SCHEDULE:
        schedule(sim);
        return;
    }
    agenda_add(sim->agenda, (Appointment){sim->now, STEP_SCHEDULE});
}

static int compare_ids(const void *a, const void *b)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static int later_arrival_first(const void *left, const void *right, void *trace)
{
    JobId a = *(const JobId *)left;
    JobId b = *(const JobId *)right;
    Millis gap = trace_job(trace, a)->submit - trace_job(trace, b)->submit;
    return (gap ? gap : a - b) > 0 ? -1 : 1;
}

static void fill_agenda(Simulation *sim)
{
    for (NodeId id = 0; id < cluster_node_count(sim->cluster); id++) {
        const ClusterNode *node = cluster_node(sim->cluster, id);
        agenda_add(sim->agenda, (Appointment){node->down_at, STEP_NODE_DOWN, id});
        agenda_add(sim->agenda, (Appointment){node->up_at, STEP_NODE_UP, id});
    }
    for (JobId id = 0; id < trace_job_count(sim->trace); id++) {
        sim->jobs[id].next.time = NEVER;
        g_array_append_val(sim->arrivals, id);
    }
    g_array_sort_with_data(sim->arrivals, later_arrival_first, (void *)sim->trace);
    book_next_arrival(sim);
}

static void tell_what_is_left(Simulation *sim)
{
    for (JobId id = 0; id < trace_job_count(sim->trace); id++) {
        Phase phase = sim->jobs[id].phase;
        if (phase == PHASE_UNSUBMITTED)
            tell(sim, (SimEvent){SIM_LEFT_UNSUBMITTED, .job = id});
        else if (phase == PHASE_WAITING)
            tell_why_waiting(sim, SIM_LEFT_WAITING, id);
        else if (phase != PHASE_ENDED)
            tell(sim, (SimEvent){SIM_LEFT_RUNNING, .job = id});
    }
}

Millis simulation_run(const Scenario *scenario, Millis until, SimObserver observe, void *context)
{
    Simulation sim = {
        .cluster = scenario->cluster,
        .trace = scenario->trace,
        .grace = catalog_policy(scenario->catalog)->rules.grace,
        .observe = observe,
        .context = context,
        .engine = cluster_create_engine(scenario->cluster, scenario->catalog),
        .agenda = agenda_create(),
        .timer = {.time = NEVER},
        .jobs = g_new0(Progress, trace_job_count(scenario->trace)),
        .arrivals = g_array_new(FALSE, FALSE, sizeof(JobId)),
        .placed = g_tree_new(compare_ids),
        .unended_count = trace_job_count(scenario->trace),
    };
    fill_agenda(&sim);
    while (sim.unended_count) {
        Appointment next = agenda_take(sim.agenda);
        if (next.time == NEVER)
            break;
        if (next.time > until) {
            sim.now = until;
            break;
        }
        keep_appointment(&sim, next);
    }
    tell_what_is_left(&sim);

    g_tree_unref(sim.placed);
    g_array_unref(sim.arrivals);
    g_free(sim.jobs);
    agenda_destroy(sim.agenda);
    engine_destroy(sim.engine);
    return sim.now;
}
