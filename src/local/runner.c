#include "local/runner.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "local/ending_file.h"
#include "local/handle.h"
#include "local/job_log.h"
#include "local/spawn.h"
#include "local/supervisor.h"
#include "local/sweeper.h"
#include "local/watch.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    SWEEP_DELAY_MS = 2000, /* past a deadline, for the supervisor to keep it itself */
    ADOPTION_WAIT_MS = 60000,
};

struct Runner {
    struct event_base *loop;
    Service *service;
    Workers *workers;
    const StateDir *state;
    GHashTable *jobs; /* JobId -> Job */
};

/* What is kept in memory for a live job; all of it can be rebuilt from the record. */
typedef struct {
    Runner *runner;
    JobId id;
    Watch *client;
    /* Of the present run. */
    struct event *adoption_timer;
    Watch *supervisor;
    Sweeper *sweeper;
    int line;      /* to a supervisor that awaits release, or -1 */
    bool released; /* by this very service */
} Job;

static void clear_run(Job *job)
{
    g_clear_pointer(&job->adoption_timer, event_free);
    g_clear_pointer(&job->supervisor, watch_destroy);
    g_clear_pointer(&job->sweeper, sweeper_destroy);
    if (job->line >= 0)
        close(job->line);
    job->line = -1;
    job->released = false;
}

static void job_destroy(void *item)
{
    Job *job = item;
    clear_run(job);
    watch_destroy(job->client);
    g_free(job);
}

static Job *find_or_add_job(Runner *runner, JobId id)
{
    Job *job = g_hash_table_lookup(runner->jobs, &id);
    if (!job) {
        job = g_new(Job, 1);
        *job = (Job){.runner = runner, .id = id, .line = -1};
        g_hash_table_insert(runner->jobs, &job->id, job);
    }
    return job;
}

static const Record *record_of(const Job *job)
{
    return service_job(job->runner->service, job->id);
}

static void tell(const Runner *runner, JobId id, const char *message)
{
    g_autoptr(GError) error = NULL;
    if (!job_log_tell(runner->state, id, message, &error))
        log_line("warning: job %" PRId64 ": %s", id, error->message);
}

static void set_supervisor(const Job *job, ProcessId supervisor)
{
    Handle handle = handle_from_text(record_of(job)->handle);
    handle.supervisor = supervisor;
    g_autofree char *text = handle_to_text(handle);
    service_set_handle(job->runner->service, job->id, text);
}

/* ---- The end of a run ---- */

static void end_run(Job *job, Ending ending)
{
    clear_run(job);
    set_supervisor(job, (ProcessId){0});
    service_end_run(job->runner->service, job->id, ending);
}

static void end_unstarted(Job *job)
{
    end_run(job, (Ending){OUTCOME_UNSTARTED, NO_EXIT_STATUS, clock_now()});
}

static Ending read_ending(const Job *job)
{
    g_autofree char *path = state_dir_ending_path(job->runner->state, job->id);
    Ending ending = ending_file_read(path, clock_now());
    /* It had its orders and no notice, so it has failed, and would only fail again. */
    if (ending.outcome == OUTCOME_UNSTARTED && job->released &&
        record_of(job)->state == STATE_RUNNING)
        return (Ending){OUTCOME_EXITED, EXIT_CANNOT_EXECUTE, ending.at};
    return ending;
}

static void on_swept(void *job)
{
    end_run(job, read_ending(job));
}

static void on_supervisor_gone(void *context)
{
    Job *job = context;
    Ending ending = read_ending(job);
    if (ending.outcome == OUTCOME_LOST)
        sweeper_start_by(job->sweeper, 0);
    else
        end_run(job, ending);
}

/* A run that is already over keeps its own result, so that is looked at first. */
static void on_client_gone(void *context)
{
    Job *job = context;
    if (job->supervisor && process_is_gone(handle_from_text(record_of(job)->handle).supervisor))
        on_supervisor_gone(job);
    if (record_of(job))
        service_cancel(job->runner->service, job->id, "because its 'gpuaas run' is gone");
}

static void on_never_adopted(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                             void *context)
{
    Job *job = context;
    service_cancel(job->runner->service, job->id,
                   "because its 'gpuaas run' was suspended when its turn came");
}

/* ---- The start of a run ---- */

static void watch_supervisor(Job *job, Handle handle)
{
    Runner *runner = job->runner;
    g_clear_pointer(&job->adoption_timer, event_free);
    job->supervisor = watch_create(runner->loop, handle.supervisor, on_supervisor_gone, job);
    job->sweeper =
        sweeper_create(runner->loop, runner->workers, handle.supervisor, handle.uid, on_swept, job);
}

static void take_supervisor(Job *job, ProcessId supervisor)
{
    set_supervisor(job, supervisor);
    watch_supervisor(job, handle_from_text(record_of(job)->handle));
}

bool runner_adopt(Runner *runner, const Record *record, ProcessId supervisor, GError **error)
{
    g_autofree char *path = state_dir_ending_path(runner->state, record->id);
    if (!ending_file_create(path, handle_from_text(record->handle).uid, error))
        return false;
    take_supervisor(find_or_add_job(runner, record->id), supervisor);
    return true;
}

json_t *runner_terms(const Runner *runner, const Record *record)
{
    g_autofree char *path = state_dir_ending_path(runner->state, record->id);
    return terms_write(record, handle_from_text(record->handle).supervisor, path,
                       service_policy(runner->service)->rules.grace);
}

static void report_start_failure(const Job *job, const GError *error)
{
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " cannot be started: %s", job->id, error->message);
    log_line("warning: %s", message);
    tell(job->runner, job->id, message);
}

static void spawn(Job *job)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = state_dir_ending_path(job->runner->state, job->id);
    int log = ending_file_create(path, geteuid(), &error)
                  ? job_log_open(job->runner->state, job->id, &error)
                  : -1;
    ProcessId supervisor = {0};
    if (log >= 0) {
        job->line = spawn_supervisor(job->id, log, &supervisor, &error);
        close(log);
    }
    if (!error) {
        take_supervisor(job, supervisor);
        return;
    }
    report_start_failure(job, error);
    end_run(job, (Ending){OUTCOME_EXITED, EXIT_CANNOT_EXECUTE, clock_now()});
}

/* If it fails, the supervisor finds its line closed and leaves. */
static void release(Job *job, const Record *record)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *launch = ledger_launch(service_ledger(job->runner->service), job->id, &error);
    g_autoptr(json_t) terms = runner_terms(job->runner, record);
    if (launch)
        spawn_release(job->line, terms, launch, &error);
    else
        close(job->line);
    job->line = -1;
    job->released = true;
    if (error)
        report_start_failure(job, error);
}

/* ---- Following the records ---- */

static void keep_running(Job *job, const Record *record)
{
    if (job->supervisor) {
        if (job->line >= 0)
            release(job, record);
        Millis limit = record->time_limit + service_policy(job->runner->service)->rules.grace;
        sweeper_start_by(job->sweeper, record->started_at + limit + SWEEP_DELAY_MS);
    } else if (!record->attached) {
        spawn(job);
    } else if (!job->adoption_timer) {
        job->adoption_timer = evtimer_new(job->runner->loop, on_never_adopted, job);
        clock_set_timer(job->adoption_timer, clock_now() + ADOPTION_WAIT_MS);
    }
}

static void stop(Job *job, const Record *record)
{
    if (!job->supervisor) {
        end_unstarted(job);
        return;
    }
    if (job->line >= 0)
        close(job->line);
    job->line = -1;
    ProcessId supervisor = handle_from_text(record->handle).supervisor;
    if (!supervisor_give_notice(supervisor, record->deadline - clock_now()) && errno != ESRCH)
        log_line("warning: cannot give job %" PRId64 " notice: %s", job->id, g_strerror(errno));
    sweeper_start_by(job->sweeper, record->deadline + SWEEP_DELAY_MS);
}

static void on_change(void *context, const Record *record)
{
    Runner *runner = context;
    if (record_has_ended(record)) {
        g_autofree char *path = state_dir_ending_path(runner->state, record->id);
        unlink(path);
        g_hash_table_remove(runner->jobs, &record->id);
        return;
    }
    Job *job = find_or_add_job(runner, record->id);
    if (record->attached && !job->client)
        job->client = watch_create(runner->loop, handle_from_text(record->handle).client,
                                   on_client_gone, job);
    if (record->state == STATE_RUNNING)
        keep_running(job, record);
    else if (record->state == STATE_STOPPING)
        stop(job, record);
}

/* An attached job hears through its client. A log begins at the start, and the end of one that
 * succeeded is its own last line. */
static void on_event(void *runner, const Record *record, const Event *event)
{
    bool goes_without_saying =
        g_str_equal(event->kind, "submitted") ||
        (g_str_equal(event->kind, "ended") && record->state == STATE_SUCCEEDED);
    if (!record->attached && !goes_without_saying)
        tell(runner, record->id, event->message);
}

static void catch_up(Runner *runner, const Record *record)
{
    Job *job = find_or_add_job(runner, record->id);
    Handle handle = handle_from_text(record->handle);
    if (handle.supervisor.pid) {
        watch_supervisor(job, handle);
        if (process_is_gone(handle.supervisor))
            on_supervisor_gone(job);
    } else if (record_has_gpus(record)) {
        end_unstarted(job);
    }
    if (record->attached && process_is_gone(handle.client))
        on_client_gone(job);
}

Runner *runner_create(struct event_base *loop, Service *service, Workers *workers,
                      const StateDir *state)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){loop, service, workers, state,
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_destroy)};
    service_observe(service, (ServiceObserver){on_event, on_change, runner});
    g_autoptr(GPtrArray) records = roster_list(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        catch_up(runner, records->pdata[i]);
    return runner;
}

void runner_destroy(Runner *runner)
{
    if (!runner)
        return;
    g_hash_table_unref(runner->jobs);
    g_free(runner);
}
