#include "local/runner.h"

#include <unistd.h>

#include "local/handle.h"
#include "local/job_run.h"
#include "local/run_files.h"
#include "local/terms.h"
#include "service/clock.h"

static void job_destroy(void *item)
{
    Job *job = item;
    job_run_clear(job);
    watch_destroy(job->client);
    g_free(job);
}

static Job *find_or_add_job(Runner *runner, JobId id)
{
    Job *job = g_hash_table_lookup(runner->jobs, &id);
    if (!job) {
        job = g_new(Job, 1);
        *job = (Job){.runner = runner, .id = id};
        g_hash_table_insert(runner->jobs, &job->id, job);
    }
    return job;
}

/* A run that is already over keeps its own result, even while it is being swept up. The client is
 * then watched anew at the next change, in case that puts the job back in the queue. */
static void on_client_gone(void *context)
{
    Job *job = context;
    if (job->crew)
        crew_look(job->crew);
    if (job->crew && process_is_gone(runner_supervisor(job->runner, job->id, 0)))
        g_clear_pointer(&job->client, watch_destroy);
    else if (record_of(job))
        service_cancel(job->runner->service, job->id, "because its 'gpuaas run' is gone");
}

bool runner_adopt(Runner *runner, const Record *record, ProcessId supervisor, GError **error)
{
    return job_run_adopt(find_or_add_job(runner, record->id), supervisor, error);
}

ProcessId runner_supervisor(const Runner *runner, JobId id, int32_t replica)
{
    const Job *job = g_hash_table_lookup(runner->jobs, &id);
    return job && job->crew ? g_array_index(crew_supervisors(job->crew), ProcessId, replica)
                            : (ProcessId){0};
}

json_t *runner_terms(const Runner *runner, const Record *record, int32_t replica)
{
    g_autofree char *path = state_dir_ending_path(runner->state, record->id, replica);
    return terms_write(record, replica, runner_supervisor(runner, record->id, replica), path,
                       grace_of(runner, record), enforcer_denies_devices(runner->enforcer));
}

static void forget(Runner *runner, const Record *record)
{
    for (int32_t replica = 0; replica < record_process_count(record); replica++) {
        g_autofree char *path = state_dir_ending_path(runner->state, record->id, replica);
        unlink(path);
        run_files_remove(path);
    }
    g_hash_table_remove(runner->jobs, &record->id);
}

static void on_change(void *context, const Record *record)
{
    Runner *runner = context;
    if (record->reservation)
        return;
    if (record_has_ended(record)) {
        forget(runner, record);
        return;
    }
    Job *job = find_or_add_job(runner, record->id);
    if (record->attached && !job->client)
        job->client = watch_create(runner->loop, handle_from_text(record->handle).client,
                                   on_client_gone, job);
    if (record->state == STATE_RUNNING)
        job_run_advance(job, record);
    else if (record->state == STATE_STOPPING)
        job_run_stop(job, record);
}

/* An attached job hears through its client. A log begins at the start, and the end of one that
 * succeeded is its own last line. */
static void on_event(void *runner, const Record *record, const Event *event)
{
    bool goes_without_saying =
        g_str_equal(event->kind, "submitted") ||
        (g_str_equal(event->kind, "ended") && record->state == STATE_SUCCEEDED);
    if (!record->attached && !record->reservation && !goes_without_saying)
        job_run_tell(runner, record, event->message);
}

/* Notice that the last service decided on but never gave starts now. */
static void resume_stopping(const Job *job, const Record *record)
{
    if (record->state != STATE_STOPPING || !job->crew || !crew_lacks_notice(job->crew))
        return;
    Stop stop = {record->reason, NULL, clock_now() + grace_of(job->runner, record)};
    service_stop(job->runner->service, job->id, stop);
}

static void catch_up(Runner *runner, const Record *record)
{
    if (record->reservation)
        return;
    Job *job = find_or_add_job(runner, record->id);
    Handle handle = handle_from_text(record->handle);
    g_autoptr(GArray) supervisors = handle_supervisors(record->handle);
    bool is_over = supervisors->len > 0;
    for (guint i = 0; i < supervisors->len; i++) {
        is_over &= process_is_gone(g_array_index(supervisors, ProcessId, i));
        job_run_add_supervisor(job, g_array_index(supervisors, ProcessId, i), -1);
    }
    if (is_over)
        job->missed_since = ledger_last_alive(service_ledger(runner->service));
    if (job->crew)
        crew_look(job->crew);
    else if (record_has_gpus(record))
        job_run_end_unstarted(job);
    resume_stopping(job, record);
    if (record->attached && process_is_gone(handle.client))
        on_client_gone(job);
}

Runner *runner_create(struct event_base *loop, Service *service, Workers *workers,
                      Workers *confiners, const StateDir *state, const Enforcer *enforcer)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){
        .loop = loop,
        .service = service,
        .workers = workers,
        .confiners = confiners,
        .state = state,
        .enforcer = enforcer,
        .jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_destroy),
    };
    service_observe(service, (ServiceObserver){on_event, on_change, runner});
    g_autoptr(GPtrArray) records = roster_list(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        if (!record_has_ended(records->pdata[i])) /* as an extra may have, with its core */
            catch_up(runner, records->pdata[i]);
    cgroup_home_tidy(enforcer_home(enforcer));
    return runner;
}

void runner_destroy(Runner *runner)
{
    if (!runner)
        return;
    g_hash_table_unref(runner->jobs);
    g_free(runner);
}
