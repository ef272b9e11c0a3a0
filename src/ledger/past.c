#include "ledger/past.h"

#include "ledger/arrangement.h"
#include "ledger/demands.h"
#include "ledger/history.h"
#include "ledger/state.h"
#include "policy/words.h"

enum {
    MOST_ROWS = 200,
    MOST_ROWS_PASSED_OVER = 10000,
};

Millis past_earliest(Ledger *ledger)
{
    /* A service notes its policy first, and reading a large cluster's nodes takes a while. */
    return MAX(
        history_next_change(ledger, HISTORY_POLICY, -1),
        db_number(ledger->db, "SELECT ifnull(min(since), 0) FROM history WHERE subject = 'node'"));
}

static json_t *moment(Millis at)
{
    return at < NEVER ? json_integer(at) : json_null();
}

static void add_to_runs(void *runs, const Event *event)
{
    json_t *run = json_array_get(runs, json_array_size(runs) - 1);
    bool is_open = json_is_null(json_object_get(run, "until_ms"));
    if (g_str_equal(event->kind, "started") || g_str_equal(event->kind, "found"))
        json_array_append_new(
            runs, json_pack("{so sn sn}", "from_ms", moment(event->at), "notice_ms", "until_ms"));
    else if (is_open && g_str_equal(event->kind, "preempted"))
        json_object_set_new(run, "notice_ms", moment(event->at));
    else if (is_open && (g_str_equal(event->kind, "requeued") || g_str_equal(event->kind, "ended")))
        json_object_set_new(run, "until_ms", moment(event->at));
}

static json_t *list_gpus(const Record *record)
{
    json_t *list = json_array();
    for (guint i = 0; record->unmanaged && i < record->replicas->len; i++) {
        const RecordReplica *replica = &g_array_index(record->replicas, RecordReplica, i);
        for (guint j = 0; j < replica->gpus->len; j++)
            json_array_append_new(list,
                                  json_pack("{so si}", "node", json_text(replica->node), "index",
                                            g_array_index(replica->gpus, RecordGpu, j).index));
    }
    return list;
}

static json_t *describe_request(const Record *record, const FirstDemand *demand)
{
    const Resources *each = &demand->replicas.each;
    return json_pack("{si sI sI sI sI so ss si so sI sb sb sb sb so sb}", "replicas",
                     demand->replicas.count, "gpu_milli", (json_int_t)each->gpu_milli, "cpu_milli",
                     (json_int_t)each->cpu_milli, "memory_mib", (json_int_t)each->memory_mib,
                     "gpu_memory_mib", (json_int_t)record->gpu_memory_mib, "models",
                     json_text(record->models), "class", words_class(record->class), "priority",
                     record->priority, "time_limit_ms", moment(record->time_limit), "grace_ms",
                     (json_int_t)record->grace, "exclusive", record->exclusive, "requeue",
                     record->retry, "never_preempts", demand->never_preempts, "mixed",
                     demand->is_mixed, "topology", json_text(demand->topology), "needs_topology",
                     demand->needs_topology);
}

/* Those that the audit log still has: at most one a minute. */
static json_t *describe_checkpoints(Ledger *ledger, const Record *record)
{
    if (!record->batch.saved_at)
        return json_null();
    int64_t count = 0;
    DbRows rows = db_query(
        ledger->db, "SELECT count(*) FROM audit WHERE job = ? AND kind = 'checkpoint.reported'",
        DB_VALUES(db_int(record->id)));
    while (db_step(&rows))
        count = db_take_int(&rows);
    return json_pack("{sI so}", "count", (json_int_t)count, "last_ms",
                     moment(record->batch.saved_at));
}

static json_t *describe_job(Ledger *ledger, const Record *record)
{
    FirstDemand demand = demands_find(ledger, record);
    json_t *runs = json_array();
    ledger_each_event(ledger, record->id, add_to_runs, runs, NULL);
    int64_t held_milli =
        record->exclusive && record->replicas->len
            ? record_held_milli(record)
            : MAX(record->gpu_milli, demand.replicas.count * demand.replicas.each.gpu_milli);
    return json_pack(
        "{sI so so so sI sb sb so sb sb so sI so so so so sI so so}", "id", (json_int_t)record->id,
        "team", json_text(record->team), "user", json_text(record->user), "namespace",
        json_text(record->namespace), "part_of", (json_int_t)record_whole_job(record),
        "interactive", record->interactive, "unmanaged", record->unmanaged, "checkpoints",
        describe_checkpoints(ledger, record), "idled", record->idleness.was_demoted, "failed",
        record->state == STATE_FAILED, "request", describe_request(record, &demand), "held_milli",
        (json_int_t)held_milli, "submitted_ms", moment(record->submitted_at), "queued_ms",
        moment(demand.queued_at), "ended_ms", moment(record->ended_at), "ending",
        json_text(record_has_ended(record) ? record->reason : NULL), "lost_ms",
        (json_int_t)record->lost_ms, "runs", runs, "gpus", list_gpus(record));
}

/* Moves page->after_job on. */
static json_t *list_jobs(Ledger *ledger, PastPage *page)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    JobId last = MIN(page->after_job + MOST_ROWS_PASSED_OVER, ledger->last_id);
    DbRows rows = db_query(ledger->db,
                           "SELECT id FROM jobs WHERE id > ? AND id <= ? AND submitted_at < ? "
                           "AND (ended_at IS NULL OR ended_at > ?) ORDER BY id LIMIT ?",
                           DB_VALUES(db_int(page->after_job), db_int(last), db_int(page->until),
                                     db_int(page->from), db_int(MOST_ROWS)));
    while (db_step(&rows))
        g_array_append_vals(ids, &(JobId){db_take_int(&rows)}, 1);
    page->after_job = ids->len == MOST_ROWS ? g_array_index(ids, JobId, MOST_ROWS - 1) : last;
    json_t *list = json_array();
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Record) record = ledger_job(ledger, g_array_index(ids, JobId, i), NULL);
        if (record)
            json_array_append_new(list, describe_job(ledger, record));
    }
    return list;
}

/* Those in the period, and the last of each thing before it. Moves page->after_change on. */
static json_t *list_changes(Ledger *ledger, PastPage *page, int64_t last_change)
{
    int64_t last = MIN(page->after_change + MOST_ROWS_PASSED_OVER / 10, last_change);
    DbRows rows =
        db_query(ledger->db,
                 "SELECT rowid, subject, name, since, value FROM history AS this "
                 "WHERE rowid > ? AND rowid <= ? AND since < ? "
                 "AND subject IN ('policy', 'node', 'taken', 'paused') AND NOT EXISTS ("
                 "  SELECT 1 FROM history WHERE subject = this.subject AND name = this.name"
                 "  AND since > this.since AND since <= ?) ORDER BY rowid LIMIT ?",
                 DB_VALUES(db_int(page->after_change), db_int(last), db_int(page->until),
                           db_int(page->from), db_int(MOST_ROWS)));
    json_t *list = json_array();
    while (db_step(&rows)) {
        page->after_change = db_take_int(&rows);
        const char *subject = db_take_text(&rows);
        const char *name = db_take_text(&rows);
        Millis since = db_take_int(&rows);
        json_t *value = json_loads(db_take_text(&rows), JSON_DECODE_ANY, NULL);
        if (value)
            json_array_append_new(list, json_pack("{so so so so}", "subject", json_text(subject),
                                                  "name", json_text(name), "since_ms",
                                                  moment(since), "value", value));
        else
            db_fail(ledger->db, "its history is damaged; restore the file from a backup");
    }
    if (json_array_size(list) < MOST_ROWS)
        page->after_change = last;
    return list;
}

static json_t *list_arrangements(Ledger *ledger, const PastPage *page)
{
    json_t *list = json_array();
    if (page->after_job || page->after_change)
        return list;
    g_autoptr(GPtrArray) found = arrangement_list_within(ledger, page->from, page->until);
    for (guint i = 0; i < found->len; i++) {
        const Arrangement *made = found->pdata[i];
        json_array_append_new(
            list,
            json_pack("{ss so so so so sI so si}", "kind", arrangement_kind_name(made->kind),
                      "from_ms", moment(made->from), "until_ms", moment(made->until), "team",
                      json_text(made->team), "model", json_text(made->model), "gpus",
                      (json_int_t)made->gpus, "node", json_text(made->node), "gpu", made->gpu));
    }
    return list;
}

json_t *past_read_page(Ledger *ledger, PastPage page, GError **error)
{
    int64_t last_change = db_number(ledger->db, "SELECT ifnull(max(rowid), 0) FROM history");
    json_t *arrangements = list_arrangements(ledger, &page);
    json_t *changes = list_changes(ledger, &page, last_change);
    json_t *jobs = list_jobs(ledger, &page);
    bool is_last = page.after_job == ledger->last_id && page.after_change == last_change;
    json_t *next = is_last ? json_null()
                           : json_pack("{sI sI}", "after_job", (json_int_t)page.after_job,
                                       "after_change", (json_int_t)page.after_change);
    g_autoptr(json_t) view = json_pack("{so so so so so so}", "from_ms", moment(page.from),
                                       "until_ms", moment(page.until), "arrangements", arrangements,
                                       "changes", changes, "jobs", jobs, "next", next);
    return db_check(ledger->db, error) ? g_steal_pointer(&view) : NULL;
}
