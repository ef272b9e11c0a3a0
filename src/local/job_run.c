#include "local/job_run.h"

#include <inttypes.h>
#include <unistd.h>

#include "local/ending_file.h"
#include "local/handle.h"
#include "local/job_log.h"
#include "local/run_files.h"
#include "local/shortage.h"
#include "local/spawn.h"
#include "service/clock.h"
#include "service/log.h"

enum {
    ADOPTION_WAIT_MS = 60000,
};

void job_run_clear(Job *job)
{
    g_clear_pointer(&job->adoption_timer, event_free);
    g_clear_pointer(&job->confinement, confinement_destroy);
    g_clear_pointer(&job->crew, crew_destroy);
    job->released = false;
    job->is_failing = false;
    job->met_shortage = false;
}

void job_run_tell(const Runner *runner, const Record *record, const char *message)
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
    job_run_clear(job);
    save_supervisors(job);
    service_end_run(job->runner->service, job->id, ending);
}

void job_run_end_unstarted(Job *job)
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
    job_run_tell(job->runner, record, message);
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

static void on_never_adopted(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                             void *context)
{
    Job *job = context;
    service_cancel(job->runner->service, job->id,
                   "because its 'gpuaas run' was suspended when its turn came");
}

/* ---- The start of a run ---- */

void job_run_add_supervisor(Job *job, ProcessId supervisor, int line)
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

bool job_run_adopt(Job *job, ProcessId supervisor, GError **error)
{
    const Runner *runner = job->runner;
    const Record *record = record_of(job);
    g_autofree char *path = state_dir_ending_path(runner->state, record->id, 0);
    uid_t uid = handle_from_text(record->handle).uid;
    g_autoptr(Confinement) confinement = confinement_create();
    if (!ending_file_create(path, uid, error) || !run_files_create(path, uid, error) ||
        !enforcer_plan(runner->enforcer, record, 0, supervisor, confinement, error) ||
        !confinement_apply(confinement, error))
        return false;
    job_run_add_supervisor(job, supervisor, -1);
    job->released = true;
    save_supervisors(job);
    return true;
}

static void report_start_failure(Job *job, const GError *error)
{
    job->met_shortage |= !shortage_check(job->runner->state, NULL);
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " cannot be started: %s", job->id, error->message);
    log_line("warning: %s", message);
    job_run_tell(job->runner, record_of(job), message);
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
    job_run_add_supervisor(job, supervisor, line);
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

/* ---- Following the record ---- */

void job_run_advance(Job *job, const Record *record)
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

void job_run_stop(Job *job, const Record *record)
{
    if (job->crew)
        crew_give_notice(job->crew, record->deadline);
    else
        job_run_end_unstarted(job);
}
