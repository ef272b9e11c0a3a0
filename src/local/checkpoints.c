#include "local/checkpoints.h"

#include "local/handle.h"
#include "local/run_files.h"
#include "service/batch_changes.h"
#include "service/clock.h"

struct Checkpoints {
    Service *service;
    const StateDir *state;
    GHashTable *running; /* a set of JobIds */
};

typedef struct {
    Millis at;
    const Record *record;
} Mark;

static Mark read_mark(const Checkpoints *checkpoints, const Record *record)
{
    Mark mark = {0, record};
    for (int32_t replica = 0; replica < record_process_count(record); replica++) {
        g_autofree char *path = state_dir_ending_path(checkpoints->state, record->id, replica);
        Millis at = run_files_read_checkpoint(path);
        mark.at = MAX(mark.at, at);
    }
    return mark;
}

/* A file may be left from the run before, or from before the clock was set back. */
static bool is_news(Mark mark)
{
    return mark.at > MAX(mark.record->started_at, mark.record->batch.saved_at) &&
           mark.at <= clock_now();
}

static int earliest_first(const void *left, const void *right)
{
    const Mark *a = left;
    const Mark *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

static bool report_marks(void *context)
{
    const Checkpoints *checkpoints = context;
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, checkpoints->running);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const Record *record = service_job(checkpoints->service, (JobId)GPOINTER_TO_SIZE(key));
        if (!record || !record_has_gpus(record))
            continue;
        Mark mark = read_mark(checkpoints, record);
        if (is_news(mark))
            g_array_append_val(marks, mark);
    }
    /* The engine's time never goes back. */
    g_array_sort(marks, earliest_first);
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        batch_checkpoint(checkpoints->service, mark->record->id, mark->at, mark->record->user);
    }
    return true;
}

/* Until a run's supervisors are on record, its files may be half made, and look touched. */
static bool has_begun(const Record *record)
{
    g_autoptr(GArray) supervisors = handle_supervisors(record->handle);
    return supervisors->len > 0;
}

static void on_change(void *context, const Record *record)
{
    const Checkpoints *checkpoints = context;
    if (record_has_gpus(record) && has_begun(record))
        g_hash_table_add(checkpoints->running, GSIZE_TO_POINTER(record->id));
    else
        g_hash_table_remove(checkpoints->running, GSIZE_TO_POINTER(record->id));
}

Checkpoints *checkpoints_create(Service *service, const StateDir *state)
{
    Checkpoints *checkpoints = g_new(Checkpoints, 1);
    *checkpoints = (Checkpoints){service, state, g_hash_table_new(NULL, NULL)};
    service_observe(service, (ServiceObserver){.on_change = on_change,
                                               .context = checkpoints,
                                               .before_turn = report_marks});
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++)
        on_change(checkpoints, records->pdata[i]);
    report_marks(checkpoints);
    return checkpoints;
}

void checkpoints_destroy(Checkpoints *checkpoints)
{
    if (!checkpoints)
        return;
    g_hash_table_unref(checkpoints->running);
    g_free(checkpoints);
}
