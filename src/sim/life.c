#include "sim/life.h"

#include "policy/terms.h"

static bool is_extra(const Simulation *sim, JobId id)
{
    return trace_extra_index(sim->trace, id) != NO_ID;
}

static Extra *extra_of(const Simulation *sim, JobId id)
{
    return &sim->jobs[trace_whole_job(sim->trace, id)].extras[trace_extra_index(sim->trace, id)];
}

static Part *part_of(const Simulation *sim, JobId id)
{
    return is_extra(sim, id) ? &extra_of(sim, id)->part : &sim->jobs[id].core;
}

static bool is_placed(const Part *part)
{
    return part->phase == PHASE_RUNNING || part->phase == PHASE_STOPPING;
}

static void book(Simulation *sim, JobId id, Step step, Millis time)
{
    Part *part = part_of(sim, id);
    agenda_cancel(sim->agenda, part->next);
    part->next = (Appointment){time, step, id};
    agenda_add(sim->agenda, part->next);
}

/* Whatever was due in the old phase is cancelled. */
static void set_phase(Simulation *sim, JobId id, Phase phase)
{
    Part *part = part_of(sim, id);
    book(sim, id, STEP_STOP, NEVER);
    part->phase = phase;
    sim->unended_count -= phase == PHASE_ENDED && !is_extra(sim, id);
}

/* ---- Telling ---- */

void life_tell(const Simulation *sim, SimEvent event)
{
    event.time = sim->now;
    event.engine = sim->engine;
    event.reason.job = trace_whole_job(sim->trace, event.reason.job);
    event.ownership.job = trace_whole_job(sim->trace, event.ownership.job);
    sim->observe(sim->context, &event);
}

void life_tell_why_waiting(const Simulation *sim, SimEventKind kind, JobId id)
{
    JobStatus status = engine_job(sim->engine, id);
    life_tell(sim,
              (SimEvent){kind, .job = id, .reason = status.reason, .ownership = status.ownership});
}

static void tell_with_footprint(const Simulation *sim, SimEvent event)
{
    const Progress *job = &sim->jobs[event.job];
    g_autofree SimReplica *replicas = g_new(SimReplica, job->work.replicas);
    int32_t count = 0;
    for (; count < trace_job(sim->trace, event.job)->replicas.count; count++)
        replicas[count] =
            (SimReplica){engine_job_replica(sim->engine, event.job, count), job->core.tier};
    for (int32_t i = 0; i < job->extra_count; i++)
        if (is_placed(&job->extras[i].part))
            replicas[count++] = (SimReplica){
                engine_job_replica(sim->engine, trace_extra_id(sim->trace, event.job, i), 0),
                job->extras[i].part.tier};
    event.footprint = (Footprint){replicas, count, job->gpu_milli};
    life_tell(sim, event);
}

static double lost_gpu_hours(const Simulation *sim, JobId id)
{
    Progress *job = &sim->jobs[id];
    return (double)job->gpu_milli / MILLI * (double)work_lost(&job->work, sim->now) / HOUR_MS;
}

/* ---- Working, at one size or another ---- */

static void book_work(Simulation *sim, JobId id)
{
    bool ends = false;
    Millis time = work_next(&sim->jobs[id].work, trace_job(sim->trace, id), &ends);
    book(sim, id, ends ? STEP_FINISH : STEP_CHECKPOINT, time);
}

void life_settle_size(Simulation *sim, JobId id)
{
    JobId resized = sim->resize.job;
    if (resized == NO_ID || (is_extra(sim, id) && trace_whole_job(sim->trace, id) == resized))
        return;
    tell_with_footprint(sim, sim->resize);
    sim->resize.job = NO_ID;
}

static SimEvent resize_event(const Simulation *sim, JobId extra)
{
    return (SimEvent){SIM_RESIZE, .job = trace_whole_job(sim->trace, extra), .node = NO_ID};
}

static void resize(Simulation *sim, SimEvent event, int32_t more)
{
    Progress *job = &sim->jobs[event.job];
    work_resize(&job->work, job->work.replicas + more, sim->now);
    if (job->core.phase == PHASE_RUNNING)
        book_work(sim, event.job);
    sim->resize = event;
}

/* ---- Coming and going ---- */

/* If an extra could never run, the job stays at its least size. */
static void submit_extras(Simulation *sim, JobId id)
{
    Progress *job = &sim->jobs[id];
    int32_t wanted = trace_job(sim->trace, id)->extra_count;
    job->extras = g_new(Extra, wanted);
    for (; job->extra_count < wanted; job->extra_count++) {
        JobSpec spec = trace_job_spec(sim->trace, trace_extra_id(sim->trace, id, job->extra_count));
        if (engine_submit(sim->engine, &spec, sim->now).code != REASON_NONE)
            return;
        job->extras[job->extra_count] = (Extra){.part = {PHASE_WAITING, .next.time = NEVER}};
    }
}

static void end(Simulation *sim, JobId id)
{
    Progress *job = &sim->jobs[id];
    for (; job->extra_count; job->extra_count--) {
        JobId extra = trace_extra_id(sim->trace, id, job->extra_count - 1);
        engine_remove(sim->engine, extra, sim->now);
        set_phase(sim, extra, PHASE_ENDED);
    }
    g_free(g_steal_pointer(&job->extras));
    engine_remove(sim->engine, id, sim->now);
    set_phase(sim, id, PHASE_ENDED);
}

void life_arrive(Simulation *sim, JobId id)
{
    const TraceJob *job = trace_job(sim->trace, id);
    sim->jobs[id].core.next.time = NEVER;
    life_tell(sim, (SimEvent){SIM_SUBMIT, .job = id});
    Reason refusal = reason_new(REASON_NO_SUCH_MODEL);
    if (!job->refusal && (!job->models || job->models->pools)) {
        JobSpec spec = trace_job_spec(sim->trace, id);
        refusal = engine_submit(sim->engine, &spec, sim->now);
    }
    if (refusal.code == REASON_NONE) {
        set_phase(sim, id, PHASE_WAITING);
        book(sim, id, STEP_GIVE_UP, sim->now + job->max_wait);
        submit_extras(sim, id);
    } else {
        set_phase(sim, id, PHASE_ENDED);
        life_tell(sim, (SimEvent){SIM_REJECT, .job = id, .reason = refusal});
    }
}

void life_give_up(Simulation *sim, JobId id)
{
    life_tell_why_waiting(sim, SIM_GIVE_UP, id);
    end(sim, id);
}

void life_start(Simulation *sim, const Decision *decision)
{
    JobId id = decision->job;
    set_phase(sim, id, PHASE_RUNNING);
    part_of(sim, id)->tier = decision->tier;
    if (is_extra(sim, id)) {
        resize(sim, resize_event(sim, id), 1);
        return;
    }
    const TraceJob *job = trace_job(sim->trace, id);
    Progress *progress = &sim->jobs[id];
    work_start(&progress->work, job->replicas.count, sim->now,
               progress->has_started ? job->restart_cost : 0);
    book_work(sim, id);
    progress->has_started = true;
    progress->gpu_milli = job->replicas.each.alone
                              ? (int64_t)engine_job_replica(sim->engine, id, 0).gpu_count * MILLI
                              : job->replicas.each.gpu_milli;
    tell_with_footprint(sim, (SimEvent){SIM_START, .job = id, .tier = decision->tier,
                                        .ownership = decision->ownership});
}

void life_change_tier(Simulation *sim, const Decision *decision)
{
    JobId id = decision->job;
    part_of(sim, id)->tier = decision->tier;
    if (is_extra(sim, id))
        resize(sim, resize_event(sim, id), 0);
    else
        tell_with_footprint(sim, (SimEvent){SIM_TIER, .job = id, .tier = decision->tier,
                                            .reason = decision->reason,
                                            .ownership = decision->ownership});
}

void life_save(Simulation *sim, JobId id)
{
    work_save(&sim->jobs[id].work, sim->now);
    engine_checkpoint(sim->engine, id, sim->now);
    book_work(sim, id);
}

void life_finish(Simulation *sim, JobId id)
{
    Work *work = &sim->jobs[id].work;
    work_save(work, sim->now);
    end(sim, id);
    life_tell(sim, (SimEvent){SIM_FINISH, .job = id, .lost_gpu_hours = lost_gpu_hours(sim, id),
                              .timed_out = !work_is_complete(work, trace_job(sim->trace, id))});
}

/* ---- Being stopped. An extra works until it is gone, so shrinking loses nothing. ---- */

static void save_if_able(Simulation *sim, JobId id)
{
    if (trace_job(sim->trace, id)->keeps_work)
        work_save(&sim->jobs[id].work, sim->now);
}

void life_give_notice(Simulation *sim, const Decision *decision)
{
    JobId id = decision->job;
    const TraceJob *job = trace_job(sim->trace, trace_whole_job(sim->trace, id));
    set_phase(sim, id, PHASE_STOPPING);
    book(sim, id, STEP_STOP, sim->now + MIN(job->stop_delay, terms_grace(sim->policy, job->grace)));
    if (is_extra(sim, id)) {
        extra_of(sim, id)->leaving = resize_event(sim, id);
        extra_of(sim, id)->leaving.reason = decision->reason;
        return;
    }
    save_if_able(sim, id);
    work_halt(&sim->jobs[id].work, sim->now);
    life_tell(sim, (SimEvent){SIM_PREEMPT, .job = id, .reason = decision->reason});
}

void life_lose_node(Simulation *sim, JobId id, NodeId node)
{
    if (is_extra(sim, id)) {
        extra_of(sim, id)->leaving = resize_event(sim, id);
        extra_of(sim, id)->leaving.node = node;
    } else if (sim->jobs[id].core.phase == PHASE_RUNNING) {
        save_if_able(sim, id);
        life_tell(sim, (SimEvent){SIM_EVICT, .job = id, .node = node});
    }
    book(sim, id, STEP_STOP, sim->now);
}

static void requeue(Simulation *sim, JobId id)
{
    engine_requeue(sim->engine, id, sim->now);
    set_phase(sim, id, PHASE_WAITING);
}

void life_stop(Simulation *sim, JobId id)
{
    if (is_extra(sim, id)) {
        requeue(sim, id);
        resize(sim, extra_of(sim, id)->leaving, -1);
        return;
    }
    life_tell(sim, (SimEvent){SIM_STOP, .job = id, .lost_gpu_hours = lost_gpu_hours(sim, id)});
    if (!trace_job(sim->trace, id)->requeue) {
        end(sim, id);
        life_tell(sim, (SimEvent){SIM_DROP, .job = id});
        return;
    }
    for (int32_t i = 0; i < sim->jobs[id].extra_count; i++)
        if (is_placed(&sim->jobs[id].extras[i].part))
            requeue(sim, trace_extra_id(sim->trace, id, i));
    requeue(sim, id);
    Millis cancelled_at = trace_job(sim->trace, id)->cancelled_at;
    if (cancelled_at)
        book(sim, id, STEP_GIVE_UP, MAX(cancelled_at, sim->now));
}
