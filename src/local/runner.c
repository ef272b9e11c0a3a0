#include "local/runner.h"

#include <inttypes.h>
#include <unistd.h>

#include "local/crew.h"
#include "local/ending_file.h"
#include "local/handle.h"
#include "local/job_log.h"
#include "local/run_files.h"
#include "local/shortage.h"
#include "local/spawn.h"
#include "local/watch.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    ADOPTION_WAIT_MS = 60000,
};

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

static void clear_run(Job *job)
{
    g_clear_pointer(&job->adoption_timer, event_free);
    g_clear_pointer(&job->confinement, confinement_destroy);
    g_clear_pointer(&job->crew, crew_destroy);
    job->released = false;
    job->is_failing = false;
    job->met_shortage = false;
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
        *job = (Job){.runner = runner, .id = id};
        g_hash_table_insert(runner->jobs, &job->id, job);
    }
    return job;
}

static const Record *record_of(const Job *job)
{
    return service_job(job->runner->service, job->id);
}

static Millis grace_of(const Runner *runner, const Record *record)
{
    return scheduler_grace(service_scheduler(runner->service), record);
}

static void tell(const Runner *runner, const Record *record, const char *message)
{
    g_autoptr(GError) error = NULL;
    if (!job_log_tell(runner->state, record, message, &error))
        log_line("warning: job %" PRId64 ": %s", record->id, error->message);
}

static void save_supervisors(const Job *job)
{
    g_autofree char *text = handle_to_text(handle_from_text(record_of(job)->handle),
                                           job->crew ? crew_supervisors(job->crew) : NULL);
    service_set_handle(job->runner->service, job->id, text);
}

/* ---- The end of a run ---- */

/* It has failed, and would only fail again; unless a shortage was the cause. */
static Ending failure_to_start(const Job *job, Millis at)
{
    if (job->met_shortage || !shortage_check(job->runner->state, NULL))
        return (Ending){OUTCOME_UNSTARTED, NO_EXIT_STATUS, at};
    return (Ending){OUTCOME_EXITED, EXIT_CANNOT_EXECUTE, at};
}

static void end_run(Job *job, Ending ending)
{
    if (ending_is_unseen(ending) && job->missed_since)
        ending.at = job->missed_since;
    job->missed_since = 0;
    clear_run(job);
    save_supervisors(job);
    service_end_run(job->runner->service, job->id, ending);
}

static void end_unstarted(Job *job)
{
    end_run(job, (Ending){OUTCOME_UNSTARTED, NO_EXIT_STATUS, clock_now()});
}

static Ending ending_of(const Job *job)
{
    bool had_notice = record_of(job)->state == STATE_STOPPING;
    Ending ending = crew_ending(job->crew, had_notice);
    /* The user writes this ending, and could otherwise shorten what the team is charged. */
    if (record_of(job)->attached)
        ending.at = job->missed_since ? MAX(ending.at, job->missed_since) : clock_now();
    if (ending.outcome != OUTCOME_UNSTARTED)
        return ending;
    /* A gang of which a part has run must not start again as if it never had. */
    if (crew_has_begun(job->crew))
        return had_notice ? (Ending){OUTCOME_STOPPED, NO_EXIT_STATUS, ending.at}
                          : (Ending){OUTCOME_EXITED, EXIT_CANNOT_EXECUTE, ending.at};
    if (job->released && !had_notice)
        return failure_to_start(job, ending.at);
    return ending;
}

static void stop_after_failure(Job *job, const Record *record, int32_t replica)
{
    g_autofree char *message = g_strdup_printf("replica %d of job %" PRId64
                                               " has not succeeded, so the others are stopped",
                                               replica, job->id);
    tell(job->runner, record, message);
    job->is_failing = true;
    crew_give_notice(job->crew, clock_now() + grace_of(job->runner, record));
}

static void on_departure(void *context)
{
    Job *job = context;
    const Record *record = record_of(job);
    int32_t failed = crew_find_failure(job->crew);
    if (crew_is_gone(job->crew))
        end_run(job, ending_of(job));
    else if (failed != NO_ID && record->state == STATE_RUNNING && !job->is_failing)
        stop_after_failure(job, record, failed);
}

/* A run that is already over keeps its own result, so that is looked at first. */
static void on_client_gone(void *context)
{
    Job *job = context;
    if (job->crew)
        crew_look(job->crew);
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

static void add_supervisor(Job *job, ProcessId supervisor, int line)
{
    Runner *runner = job->runner;
    uid_t uid = handle_from_text(record_of(job)->handle).uid;
    g_clear_pointer(&job->adoption_timer, event_free);
    if (!job->crew)
        job->crew =
            crew_create((CrewSpec){runner->loop, runner->workers, runner->state, job->id, uid,
                                   on_departure, job, enforcer_home(runner->enforcer)});
    crew_add(job->crew, supervisor, line);
}

bool runner_adopt(Runner *runner, const Record *record, ProcessId supervisor, GError **error)
{
    g_autofree char *path = state_dir_ending_path(runner->state, record->id, 0);
    uid_t uid = handle_from_text(record->handle).uid;
    g_autoptr(Confinement) confinement = confinement_create();
    if (!ending_file_create(path, uid, error) || !run_files_create(path, uid, error) ||
        !enforcer_plan(runner->enforcer, record, 0, supervisor, confinement, error) ||
        !confinement_apply(confinement, error))
        return false;
    Job *job = find_or_add_job(runner, record->id);
    add_supervisor(job, supervisor, -1);
    job->released = true;
    save_supervisors(job);
    return true;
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

static void report_start_failure(Job *job, const GError *error)
{
    job->met_shortage |= !shortage_check(job->runner->state, NULL);
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " cannot be started: %s", job->id, error->message);
    log_line("warning: %s", message);
    tell(job->runner, record_of(job), message);
}

static bool spawn_replica(Job *job, const Record *record, int32_t replica, GError **error)
{
    const StateDir *state = job->runner->state;
    g_autofree char *path = state_dir_ending_path(state, job->id, replica);
    int log = ending_file_create(path, geteuid(), error) &&
                      run_files_create(path, handle_from_text(record->handle).uid, error)
                  ? job_log_open(state, record, error)
                  : -1;
    if (log < 0)
        return false;
    ProcessId supervisor = {0};
    int line = spawn_supervisor(job->id, log, &supervisor, error);
    close(log);
    if (line < 0)
        return false;
    add_supervisor(job, supervisor, line);
    return enforcer_plan(job->runner->enforcer, record, replica, supervisor, job->confinement,
                         error);
}

static void abandon_start(Job *job, const GError *error)
{
    g_clear_pointer(&job->confinement, confinement_destroy);
    report_start_failure(job, error);
    if (!job->crew) {
        end_run(job, failure_to_start(job, clock_now()));
        return;
    }
    /* Those that were spawned leave unstarted, and that counts as a failure. */
    job->released = job->is_failing = true;
    crew_give_notice(job->crew, clock_now());
}

/* Saving the supervisors leads to their release, once it is durable. Those of a job that has been
 * stopped meanwhile are leaving. */
static void on_confined(void *context, const GError *error)
{
    Job *job = context;
    const Record *record = record_of(job);
    if (!record || record->state != STATE_RUNNING || job->is_failing)
        return;
    if (error) {
        abandon_start(job, error);
        return;
    }
    g_clear_pointer(&job->confinement, confinement_destroy);
    save_supervisors(job);
}

static void spawn(Job *job, const Record *record)
{
    g_autoptr(GError) error = NULL;
    job->confinement = confinement_create();
    for (int32_t replica = 0; replica < record_process_count(record) && !error; replica++)
        spawn_replica(job, record, replica, &error);
    if (error)
        abandon_start(job, error);
    else
        confinement_start(job->confinement, job->runner->confiners, on_confined, job);
}

/* If it fails, the supervisors find their lines closed and leave. */
static void release(Job *job, const Record *record)
{
    g_autoptr(GArray) lines = crew_take_lines(job->crew);
    if (!lines)
        return;
    g_autoptr(json_t) terms = json_array();
    for (int32_t replica = 0; replica < (int32_t)lines->len; replica++)
        json_array_append_new(terms, runner_terms(job->runner, record, replica));
    g_autoptr(GError) error = NULL;
    g_autofree char *launch =
        ledger_launch(service_ledger(job->runner->service), record_whole_job(record), &error);
    if (launch)
        spawn_release(lines, terms, launch, &error);
    job->released = true;
    if (error)
        report_start_failure(job, error);
}

/* ---- Following the records ---- */

static void keep_running(Job *job, const Record *record)
{
    if (job->confinement)
        return;
    if (job->crew) {
        release(job, record);
        if (record->interactive && record->time_limit < NEVER)
            crew_extend(job->crew, record->started_at + record->time_limit);
        crew_sweep_after(job->crew,
                         record->started_at + record->time_limit + grace_of(job->runner, record));
    } else if (!record->attached) {
        spawn(job, record);
    } else if (!job->adoption_timer) {
        job->adoption_timer = evtimer_new(job->runner->loop, on_never_adopted, job);
        clock_set_timer(job->adoption_timer, clock_now() + ADOPTION_WAIT_MS);
    }
}

static void stop(Job *job, const Record *record)
{
    if (job->crew)
        crew_give_notice(job->crew, record->deadline);
    else
        end_unstarted(job);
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
    if (!record->attached && !record->reservation && !goes_without_saying)
        tell(runner, record, event->message);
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
        add_supervisor(job, g_array_index(supervisors, ProcessId, i), -1);
    }
    if (is_over)
        job->missed_since = ledger_last_alive(service_ledger(runner->service));
    if (job->crew)
        crew_look(job->crew);
    else if (record_has_gpus(record))
        end_unstarted(job);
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
