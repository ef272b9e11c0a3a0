#include "sim/work.h"

static void count_up_to(Work *work, Millis now)
{
    Millis working = MAX(now - MAX(work->counted_at, work->resumes_at), 0);
    work->done.work += working * work->replicas;
    work->done.time += working;
    work->spent += (now - work->counted_at) * work->replicas;
    work->counted_at = now;
}

void work_start(Work *work, int32_t replicas, Millis now, Millis delay)
{
    *work = (Work){.done = work->saved,
                   .saved = work->saved,
                   .replicas = replicas,
                   .counted_at = now,
                   .resumes_at = now + delay};
}

void work_resize(Work *work, int32_t replicas, Millis now)
{
    count_up_to(work, now);
    work->replicas = replicas;
}

void work_save(Work *work, Millis now)
{
    count_up_to(work, now);
    work->spent -= work->done.work - work->saved.work;
    work->saved = work->done;
}

void work_halt(Work *work, Millis now)
{
    count_up_to(work, now);
    work->resumes_at = NEVER;
}

static int64_t work_left(const Work *work, const TraceJob *job)
{
    return MAX(job->duration * job->replicas.count - work->done.work, 0);
}

Millis work_next(const Work *work, const TraceJob *job, bool *ends)
{
    Millis to_end = MIN((work_left(work, job) + work->replicas - 1) / work->replicas,
                        job->time_limit - work->done.time);
    Millis to_save = job->checkpoint ? work->saved.time + job->checkpoint - work->done.time : NEVER;
    *ends = to_end <= to_save;
    return MAX(work->counted_at, work->resumes_at) + MIN(to_end, to_save);
}

bool work_is_complete(const Work *work, const TraceJob *job)
{
    return !work_left(work, job);
}

int64_t work_lost(Work *work, Millis now)
{
    count_up_to(work, now);
    return work->spent;
}
