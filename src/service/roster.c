#include "service/roster.h"

#include <inttypes.h>

#include "ledger/spans.h"
#include "service/audit_jobs.h"
#include "service/clock.h"

#define BIT(state) (1U << (state))
#define ANY_END (BIT(STATE_SUCCEEDED) | BIT(STATE_FAILED) | BIT(STATE_CANCELLED))

static const unsigned NEXT_STATES[STATE_CANCELLED + 1] = {
    [STATE_WAITING] = BIT(STATE_WAITING) | BIT(STATE_RUNNING) | BIT(STATE_CANCELLED),
    [STATE_RUNNING] = BIT(STATE_WAITING) | BIT(STATE_RUNNING) | BIT(STATE_STOPPING) | ANY_END,
    [STATE_STOPPING] = BIT(STATE_WAITING) | BIT(STATE_STOPPING) | ANY_END,
};

/* What has happened since the last commit. */
typedef struct {
    GPtrArray *records; /* each once, in the order of their first change */
    GHashTable *events; /* Record -> GArray of Event */
    GStringChunk *strings;
} Batch;

struct Roster {
    Ledger *ledger;
    GTree *records; /* by id; with the ended ones until their effects are done */
    GTree *extras;  /* those of them that have had a core */
    GTree *placed;  /* those of them that have GPUs */
    WaitingTally *waiting;
    Batch batch;
};

static Batch batch_create(void)
{
    return (Batch){
        .records = g_ptr_array_new(),
        .events = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .strings = g_string_chunk_new(1024),
    };
}

static void batch_clear(Batch *batch)
{
    g_ptr_array_unref(batch->records);
    g_hash_table_unref(batch->events);
    g_string_chunk_free(batch->strings);
}

/* Returns the record's events in this batch. */
static GArray *batch_add(Batch *batch, Record *record)
{
    GArray *events = g_hash_table_lookup(batch->events, record);
    if (!events) {
        events = g_array_new(FALSE, FALSE, sizeof(Event));
        g_hash_table_insert(batch->events, record, events);
        g_ptr_array_add(batch->records, record);
    }
    return events;
}

static void batch_add_event(Batch *batch, Record *record, Event event)
{
    event.kind = g_string_chunk_insert(batch->strings, event.kind);
    event.message = g_string_chunk_insert(batch->strings, event.message);
    if (event.reason)
        event.reason = g_string_chunk_insert(batch->strings, event.reason);
    g_array_append_val(batch_add(batch, record), event);
}

static int compare_ids(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    JobId first = *(const JobId *)a;
    JobId second = *(const JobId *)b;
    return (first > second) - (first < second);
}

static void note_change(Roster *roster, Record *record)
{
    if (record->core != NO_ID)
        g_tree_insert(roster->extras, &record->id, record);
    if (record_has_gpus(record))
        g_tree_insert(roster->placed, &record->id, record);
    else
        g_tree_remove(roster->placed, &record->id);
    waiting_tally_follow(roster->waiting, record);
    batch_add(&roster->batch, record);
}

static void insert(Roster *roster, Record *record)
{
    g_tree_insert(roster->records, &record->id, record);
    note_change(roster, record);
}

/* A pod's place is learned again from the cluster; that of a process only the ledger knows. */
static bool check_places(const GPtrArray *live, GError **error)
{
    for (guint i = 0; i < live->len; i++) {
        const Record *record = live->pdata[i];
        if (!record->namespace && record_has_gpus(record) &&
            (int64_t)record->replicas->len != record_process_count(record))
            return error_set(error, ERROR_FAILED,
                             "the ledger does not say where job %" PRId64
                             " runs; restore the file from a backup",
                             record->id);
    }
    return true;
}

Roster *roster_load(Ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) live = ledger_jobs(ledger, false, 0, UNLIMITED, error);
    if (!live || !check_places(live, error))
        return NULL;
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){
        .ledger = ledger,
        .records = g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)record_destroy),
        .extras = g_tree_new_full(compare_ids, NULL, NULL, NULL),
        .placed = g_tree_new_full(compare_ids, NULL, NULL, NULL),
        .waiting = waiting_tally_create(),
        .batch = batch_create(),
    };
    g_ptr_array_set_free_func(live, NULL);
    for (guint i = 0; i < live->len; i++)
        insert(roster, live->pdata[i]);
    return roster;
}

void roster_destroy(Roster *roster)
{
    if (!roster)
        return;
    batch_clear(&roster->batch);
    waiting_tally_destroy(roster->waiting);
    g_tree_destroy(roster->placed);
    g_tree_destroy(roster->extras);
    g_tree_destroy(roster->records);
    g_free(roster);
}

Ledger *roster_ledger(const Roster *roster)
{
    return roster->ledger;
}

Record *roster_find(const Roster *roster, JobId id)
{
    Record *record = g_tree_lookup(roster->records, &id);
    return record && !record_has_ended(record) ? record : NULL;
}

static GPtrArray *list_from(GTreeNode *at, guint most)
{
    GPtrArray *records = g_ptr_array_new();
    for (; at && records->len < most; at = g_tree_node_next(at))
        if (!record_has_ended(g_tree_node_value(at)))
            g_ptr_array_add(records, g_tree_node_value(at));
    return records;
}

GPtrArray *roster_list(const Roster *roster)
{
    return list_from(g_tree_node_first(roster->records), G_MAXUINT);
}

GPtrArray *roster_list_after(const Roster *roster, JobId after, guint most)
{
    return list_from(g_tree_upper_bound(roster->records, &after), most);
}

GPtrArray *roster_list_placed(const Roster *roster)
{
    return list_from(g_tree_node_first(roster->placed), G_MAXUINT);
}

TeamWaiting roster_waiting(const Roster *roster, const char *team)
{
    return waiting_tally_of_team(roster->waiting, team);
}

GPtrArray *roster_list_extras(const Roster *roster, JobId core)
{
    GPtrArray *extras = g_ptr_array_new();
    for (GTreeNode *at = g_tree_node_first(roster->extras); at; at = g_tree_node_next(at)) {
        Record *record = g_tree_node_value(at);
        if (record->core == core && !record_has_ended(record))
            g_ptr_array_add(extras, record);
    }
    return extras;
}

void roster_add(Roster *roster, Record *record, const char *launch)
{
    ledger_add(roster->ledger, record, launch);
    insert(roster, record);
}

static void replace_text(char **field, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*field);
    *field = copy;
}

static void enter_state(Record *record, RecordState state, Millis at)
{
    record->state = state;
    if (state == STATE_WAITING) {
        record->queued_at = at;
        record->started_at = NEVER;
        g_array_set_size(record->replicas, 0);
    }
    if (state == STATE_RUNNING)
        record->started_at = at;
    if (state != STATE_STOPPING)
        record->deadline = NEVER;
    if (record_has_ended(record))
        record->ended_at = at;
}

void roster_change(Roster *roster, Record *record, RecordState state, const Event *event)
{
    g_assert(NEXT_STATES[record->state] & BIT(state));
    if (state != record->state)
        enter_state(record, state, event->at);
    note_change(roster, record);
    ledger_add_event(roster->ledger, record->id, event);
    batch_add_event(&roster->batch, record, *event);
    replace_text(&record->reason, event->reason);
    replace_text(&record->message, event->message);
    ledger_save(roster->ledger, record);
    audit_job_event(roster->ledger, record, event);
    spans_follow(roster->ledger, record, event->at);
}

void roster_end_span(Roster *roster, const Record *record, Millis at, bool is_estimated)
{
    spans_end(roster->ledger, record->id, at, is_estimated);
}

void roster_set_handle(Roster *roster, Record *record, const char *handle)
{
    replace_text(&record->handle, handle);
    roster_save(roster, record);
}

void roster_save(Roster *roster, Record *record)
{
    ledger_save(roster->ledger, record);
    spans_follow(roster->ledger, record, clock_now());
    note_change(roster, record);
}

bool roster_commit(Roster *roster, const RosterEffects *effects, GError **error)
{
    if (!ledger_commit(roster->ledger, error))
        return false;
    Batch durable = roster->batch;
    roster->batch = batch_create();
    for (guint i = 0; i < durable.records->len; i++) {
        Record *record = durable.records->pdata[i];
        const GArray *events = g_hash_table_lookup(durable.events, record);
        bool ended = record_has_ended(record);
        for (guint j = 0; j < events->len; j++)
            effects->on_event(effects->context, record, &g_array_index(events, Event, j));
        /* An extra may have changed with its core just now, and that isn't durable yet. */
        if (g_hash_table_contains(roster->batch.events, record))
            continue;
        effects->on_change(effects->context, record);
        if (ended) {
            g_tree_remove(roster->extras, &record->id);
            g_tree_remove(roster->records, &record->id);
        }
    }
    batch_clear(&durable);
    return true;
}
