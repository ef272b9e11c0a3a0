/* engine_events FOLDER WAITING EVENTS
 *
 * Times the engine alone, on the files of measure_engine.py. The jobs with the last submit time
 * arrive one by one, so as to keep WAITING jobs in the queue; the others are there at the start.
 * After a first pass, which fills the cluster,
 * it prints a line for each event: its kind, the milliseconds that it took with
 * its pass, its decisions, the jobs that got notice, and those that then wait. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "sim/agenda.h"
#include "sim/job_file.h"
#include "sim/node_file.h"

typedef struct {
    const Trace *trace;
    Engine *engine;
    Agenda *agenda;
    Appointment *endings; /* by JobId */
    Millis now;
    JobId submitted;
    int64_t waiting;
} Bench;

static double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void submit(Bench *bench, Millis at)
{
    g_assert(bench->submitted < trace_job_count(bench->trace));
    JobSpec spec = trace_job_spec(bench->trace, bench->submitted++);
    spec.submitted_at = at;
    Reason refusal = engine_submit(bench->engine, &spec, at);
    g_assert(!refusal.code);
    bench->waiting++;
}

/* Returns whether it gives notice. */
static bool carry_out(Bench *bench, const Decision *decision)
{
    if (decision->kind != DECISION_START && decision->kind != DECISION_PREEMPT)
        return false;
    const TraceJob *job = trace_job(bench->trace, decision->job);
    Appointment *ending = &bench->endings[decision->job];
    if (decision->kind == DECISION_START) {
        *ending = (Appointment){bench->now + job->duration, STEP_FINISH, decision->job};
        bench->waiting--;
    } else {
        agenda_cancel(bench->agenda, *ending);
        *ending = (Appointment){bench->now + job->stop_delay, STEP_STOP, decision->job};
    }
    agenda_add(bench->agenda, *ending);
    return decision->kind == DECISION_PREEMPT;
}

/* Returns how many jobs get notice. */
static int carry_out_all(Bench *bench, Decisions decisions)
{
    int victims = 0;
    for (size_t i = 0; i < decisions.count; i++)
        victims += carry_out(bench, &decisions.items[i]);
    return victims;
}

static void finish_event(Bench *bench, const char *kind, double began_ms)
{
    Decisions decisions = engine_schedule(bench->engine, bench->now);
    Millis timer = engine_next_timer(bench->engine);
    double took_ms = clock_ms() - began_ms;
    g_assert(timer > bench->now);
    int victims = carry_out_all(bench, decisions);
    printf("%s %.4f %zu %d %" G_GINT64_FORMAT "\n", kind, took_ms, decisions.count, victims,
           bench->waiting);
}

static Appointment next_event(Bench *bench, int64_t wanted_waiting)
{
    if (bench->waiting < wanted_waiting)
        return (Appointment){bench->now, STEP_ARRIVE};
    Appointment next = agenda_take(bench->agenda);
    Millis timer = engine_next_timer(bench->engine);
    if (next.time <= timer)
        return next;
    agenda_add(bench->agenda, next);
    return (Appointment){timer, STEP_SCHEDULE};
}

static void time_event(Bench *bench, Appointment event)
{
    bench->now = event.time;
    double began_ms = clock_ms();
    if (event.step == STEP_ARRIVE) {
        submit(bench, bench->now);
        finish_event(bench, "arrival", began_ms);
    } else if (event.step == STEP_FINISH) {
        engine_remove(bench->engine, event.subject, bench->now);
        finish_event(bench, "ending", began_ms);
    } else if (event.step == STEP_STOP) {
        engine_requeue(bench->engine, event.subject, bench->now);
        bench->waiting++;
        finish_event(bench, "requeue", began_ms);
    } else {
        finish_event(bench, "timer", began_ms);
    }
}

static void run(Engine *engine, const Trace *trace, int64_t waiting, int64_t events)
{
    JobId count = trace_job_count(trace);
    Bench bench = {trace, engine, agenda_create(), g_new0(Appointment, count),
                   trace_job(trace, count - 1)->submit};
    while (trace_job(trace, bench.submitted)->submit < bench.now)
        submit(&bench, trace_job(trace, bench.submitted)->submit);
    carry_out_all(&bench, engine_schedule(engine, bench.now));
    while (events--)
        time_event(&bench, next_event(&bench, waiting));
    g_free(bench.endings);
    agenda_destroy(bench.agenda);
}

int main(int argc, char **argv)
{
    if (argc != 4 || chdir(argv[1]) != 0) {
        fputs("usage: engine_events FOLDER WAITING EVENTS\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    Policy *policy = policy_read("policy.yaml", &error);
    g_assert_no_error(error);
    g_autoptr(Catalog) catalog = catalog_create(policy);
    g_autoptr(Cluster) cluster = node_file_read("nodes.csv", NULL, catalog, warnings, &error);
    g_assert_no_error(error);
    json_t *account = NULL;
    g_autoptr(Trace) trace = job_file_read(
        &(JobFile){"jobs.csv", &(FileHints){0}, catalog, cluster}, &account, warnings, &error);
    g_assert_no_error(error);
    json_decref(account);
    g_autoptr(Engine) engine = cluster_create_engine(cluster, catalog);
    run(engine, trace, g_ascii_strtoll(argv[2], NULL, 10), g_ascii_strtoll(argv[3], NULL, 10));
    return EXIT_SUCCESS;
}
