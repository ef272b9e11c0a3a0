/* The run takes appointments off an agenda, one at a time. Each tells the engine of something, and
 * books a scheduling pass for the same instant; the order of the steps makes that pass follow all
 * exits and arrivals, and makes jobs give up only once the instant has settled. */
#include "sim/life.h"

/* Only the next arrival is on the agenda, which keeps that small. */
static void book_next_arrival(Simulation *sim)
{
    if (!sim->arrivals->len)
        return;
    JobId id = g_array_index(sim->arrivals, JobId, sim->arrivals->len - 1);
    g_array_set_size(sim->arrivals, sim->arrivals->len - 1);
    agenda_add(sim->agenda, (Appointment){trace_job(sim->trace, id)->submit, STEP_ARRIVE, id});
}

static void evict_all(Simulation *sim, NodeId node)
{
    life_tell(sim, (SimEvent){SIM_NODE_DOWN, .node = node});
    g_autoptr(GArray) ids = engine_jobs_on(sim->engine, node);
    for (guint i = 0; i < ids->len; i++)
        life_lose_node(sim, g_array_index(ids, JobId, i), node);
}

static void fail_node(Simulation *sim, NodeId node)
{
    cluster_set_node(sim->cluster, node, true, sim->engine);
    evict_all(sim, node);
}

static void restore_node(Simulation *sim, NodeId node)
{
    cluster_set_node(sim->cluster, node, false, sim->engine);
    life_tell(sim, (SimEvent){SIM_NODE_UP, .node = node});
}

static void change_node(Simulation *sim, NodeId node)
{
    const GArray *states = cluster_node(sim->cluster, node)->states;
    guint index = sim->states_passed[node]++;
    const NodeState *state = &g_array_index(states, NodeState, index);
    bool was_gone = index && state[-1].is_gone;
    cluster_set_node_state(sim->cluster, node, state, sim->engine);
    if (state->is_gone && !was_gone)
        evict_all(sim, node);
    if (was_gone && !state->is_gone)
        life_tell(sim, (SimEvent){SIM_NODE_UP, .node = node});
    if (index + 1 < states->len)
        agenda_add(sim->agenda, (Appointment){state[1].from, STEP_NODE_CHANGE, node});
}

static void begin_era(Simulation *sim, const Era *era)
{
    engine_set_paused(sim->engine, era->is_paused);
    if (!era->catalog)
        return;
    catalog_configure(era->catalog, sim->engine);
    sim->policy = catalog_policy(era->catalog);
}

static void carry_out(Simulation *sim, const Decision *decision)
{
    bool is_extra = trace_extra_index(sim->trace, decision->job) != NO_ID;
    SimEvent event = {SIM_WAIT, .job = decision->job, .reason = decision->reason,
                      .ownership = decision->ownership};
    life_settle_size(sim, decision->job);
    switch (decision->kind) {
    case DECISION_START:
        life_start(sim, decision);
        break;
    case DECISION_PREEMPT:
        life_give_notice(sim, decision);
        break;
    case DECISION_TIER:
        life_change_tier(sim, decision);
        break;
    case DECISION_WAIT:
        if (!is_extra)
            life_tell(sim, event);
        break;
    case DECISION_SHORTFALL:
        event.kind = SIM_SHORTFALL;
        life_tell(sim, event);
        break;
    }
}

static void schedule(Simulation *sim)
{
    budgets_update(sim->budgets, sim->engine, sim->now);
    Decisions decisions = engine_schedule_until_notice(sim->engine, sim->now);
    for (size_t i = 0; i < decisions.count; i++)
        carry_out(sim, &decisions.items[i]);
    life_settle_size(sim, NO_ID);
    Millis budgets_due = budgets_update(sim->budgets, sim->engine, sim->now);
    Millis due = decisions.unfinished ? sim->now : engine_next_timer(sim->engine);
    agenda_cancel(sim->agenda, sim->timer);
    sim->timer = (Appointment){MIN(due, budgets_due), STEP_SCHEDULE};
    g_assert(decisions.unfinished || sim->timer.time > sim->now);
    agenda_add(sim->agenda, sim->timer);
}

static void keep_appointment(Simulation *sim, Appointment appointment)
{
    life_settle_size(sim, appointment.step == STEP_STOP ? appointment.subject : NO_ID);
    sim->now = appointment.time;
    switch (appointment.step) {
    case STEP_FINISH:
        life_finish(sim, appointment.subject);
        break;
    case STEP_STOP:
        life_stop(sim, appointment.subject);
        break;
    case STEP_CHECKPOINT:
        life_save(sim, appointment.subject);
        break;
    case STEP_NODE_DOWN:
        fail_node(sim, (NodeId)appointment.subject);
        break;
    case STEP_NODE_UP:
        restore_node(sim, (NodeId)appointment.subject);
        break;
    case STEP_NODE_CHANGE:
        change_node(sim, (NodeId)appointment.subject);
        break;
    case STEP_ERA:
        begin_era(sim, &g_array_index(cluster_eras(sim->cluster), Era, appointment.subject));
        break;
    case STEP_ARRIVE:
        life_arrive(sim, appointment.subject);
        book_next_arrival(sim);
        break;
    case STEP_GIVE_UP:
        life_give_up(sim, appointment.subject);
        break;
    case STEP_SCHEDULE:
        schedule(sim);
        return;
    }
    agenda_add(sim->agenda, (Appointment){sim->now, STEP_SCHEDULE});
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
        if (node->states)
            agenda_add(sim->agenda, (Appointment){g_array_index(node->states, NodeState, 0).from,
                                                  STEP_NODE_CHANGE, id});
    }
    const GArray *eras = cluster_eras(sim->cluster);
    for (guint i = 0; i < eras->len; i++)
        agenda_add(sim->agenda, (Appointment){g_array_index(eras, Era, i).from, STEP_ERA, i});
    for (JobId id = 0; id < trace_job_count(sim->trace); id++)
        g_array_append_val(sim->arrivals, id);
    g_array_sort_with_data(sim->arrivals, later_arrival_first, (void *)sim->trace);
    book_next_arrival(sim);
}

static void tell_what_is_left(Simulation *sim)
{
    for (JobId id = 0; id < trace_job_count(sim->trace); id++) {
        Phase phase = sim->jobs[id].core.phase;
        if (phase == PHASE_UNSUBMITTED)
            life_tell(sim, (SimEvent){SIM_LEFT_UNSUBMITTED, .job = id});
        else if (phase == PHASE_WAITING)
            life_tell_why_waiting(sim, SIM_LEFT_WAITING, id);
        else if (phase != PHASE_ENDED)
            life_tell(sim, (SimEvent){SIM_LEFT_RUNNING, .job = id});
    }
}

Millis simulation_run(const Scenario *scenario, Millis until, SimObserver observe, void *context)
{
    Simulation sim = {
        .cluster = scenario->cluster,
        .trace = scenario->trace,
        .policy = catalog_policy(scenario->catalog),
        .observe = observe,
        .context = context,
        .engine = cluster_create_engine(scenario->cluster, scenario->catalog),
        .budgets = budgets_create(scenario->catalog, 0),
        .resize = {.job = NO_ID},
        .agenda = agenda_create(),
        .timer = {.time = NEVER},
        .jobs = g_new0(Progress, trace_job_count(scenario->trace)),
        .states_passed = g_new0(guint, cluster_node_count(scenario->cluster)),
        .arrivals = g_array_new(FALSE, FALSE, sizeof(JobId)),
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

    g_array_unref(sim.arrivals);
    for (JobId id = 0; id < trace_job_count(sim.trace); id++)
        g_free(sim.jobs[id].extras);
    g_free(sim.jobs);
    g_free(sim.states_passed);
    budgets_destroy(sim.budgets);
    agenda_destroy(sim.agenda);
    engine_destroy(sim.engine);
    return sim.now;
}
