#include "service/estimate_inputs.h"

#include <inttypes.h>

#include "service/clock.h"

enum {
    RECALLED_JOBS = 10000
};

static JobKind kind_of(const Record *record)
{
    return job_kind(record->team, record->user, record->name ? record->name : record->command,
                    record->gpu_milli, record->time_limit);
}

void estimate_inputs_note(GArray *lessons, const Record *record)
{
    /* After a preemption, its end may not be that of a run. */
    bool was_cut_short = (record->restarts && record->state == STATE_CANCELLED) ||
                         !g_strcmp0(record->reason, "preempted");
    if (!record_has_ended(record) || record->started_at > record->ended_at ||
        record->core != NO_ID || was_cut_short)
        return;
    Lesson lesson = {kind_of(record), record->ended_at - record->started_at};
    g_array_append_val(lessons, lesson);
}

GArray *estimate_inputs_recall(Ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) records =
        ledger_jobs(ledger, true, ledger_last_id(ledger) - RECALLED_JOBS, RECALLED_JOBS, error);
    if (!records)
        return NULL;
    GArray *lessons = g_array_new(FALSE, FALSE, sizeof(Lesson));
    for (guint i = 0; i < records->len; i++)
        estimate_inputs_note(lessons, records->pdata[i]);
    return lessons;
}

typedef struct {
    const Service *service;
    const Record *newcomer;
} Cast;

static JobTraits describe(const void *context, const JobSpec *spec)
{
    const Cast *cast = context;
    const Record *record =
        spec->id == NEWCOMER_ID ? cast->newcomer : service_job(cast->service, spec->id);
    bool is_at_limit =
        record->state == STATE_STOPPING && record->started_at + record->time_limit <= clock_now();
    return (JobTraits){kind_of(record), record->retry && !record->cancelled && !is_at_limit};
}

Forecast *estimate_inputs_copy(const Service *service, const Record *newcomer)
{
    const Scheduler *scheduler = service_scheduler(service);
    g_autoptr(Scheduler) preview =
        newcomer ? scheduler_preview_for_team(scheduler, newcomer->team, clock_now()) : NULL;
    scheduler = preview ? preview : scheduler;
    const Inventory *inventory = scheduler_inventory(scheduler);
    g_autoptr(Spec) spec = newcomer ? scheduler_spec(scheduler, newcomer, NULL) : NULL;
    Present present = {scheduler_engine(scheduler), scheduler_catalog(scheduler),
                       inventory->survey,           inventory->filter_context,
                       inventory->nodes->len,       describe,
                       &(Cast){service, newcomer},  clock_now()};
    if (spec) {
        spec->job.id = NEWCOMER_ID;
        spec->job.submitted_at = present.now;
    }
    return forecast_create(&present, spec ? &spec->job : NULL);
}

char *estimate_inputs_key(const Record *newcomer)
{
    JobKind kind = kind_of(newcomer);
    return g_strdup_printf(
        "%" PRIx64 " %" PRIx64 " %d %d %d %d %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s",
        kind.groups[SAME_NAME], kind.groups[SAME_SIZE], (int)newcomer->class, newcomer->priority,
        newcomer->exclusive, newcomer->retry, newcomer->range.least, newcomer->gpu_memory_mib,
        newcomer->cpu_milli, newcomer->memory_mib, newcomer->grace,
        newcomer->models ? newcomer->models : "");
}
