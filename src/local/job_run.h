/* Private to the runner: the present run of one job, from its supervisors' start to their end. */
#pragma once

#include "local/crew.h"
#include "local/runner.h"
#include "local/watch.h"

struct Runner {
    struct event_base *loop;
    Service *service;
    Workers *workers;
    Workers *confiners;
    const StateDir *state;
    const Enforcer *enforcer;
    GHashTable *jobs; /* JobId -> Job */
};

/* What is kept in memory for a live job; all of it can be rebuilt from the record. */
typedef struct {
    Runner *runner;
    JobId id;
    Watch *client;
    /* Of the present run. */
    struct event *adoption_timer;
    Crew *crew;
    Confinement *confinement; /* until its supervisors are in their cgroups */
    bool released;            /* by this very service */
    Millis missed_since;      /* if its run was over when the service started; else 0 */
    bool is_failing;          /* a replica has failed, and the others have had notice */
    bool met_shortage;        /* when it could not be started */
} Job;

static inline const Record *record_of(const Job *job)
{
    return service_job(job->runner->service, job->id);
}

static inline Millis grace_of(const Runner *runner, const Record *record)
{
    return scheduler_grace(service_scheduler(runner->service), record);
}

/* For a record that says "running": takes the next step of spawn, confine, save and release. */
void job_run_advance(Job *job, const Record *record);
/* For one that says "stopping". */
void job_run_stop(Job *job, const Record *record);
void job_run_end_unstarted(Job *job);
/* Leaves its processes alone. */
void job_run_clear(Job *job);

/* The supervisor of an attached job. */
bool job_run_adopt(Job *job, ProcessId supervisor, GError **error);
/* As crew_add(). */
void job_run_add_supervisor(Job *job, ProcessId supervisor, int line);

/* Adds a line to the job's log. */
void job_run_tell(const Runner *runner, const Record *record, const char *message);
