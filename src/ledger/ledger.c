#include "ledger/ledger.h"

#include <inttypes.h>

#include "ledger/batch.h"
#include "ledger/demands.h"
#include "ledger/schema.h"
#include "ledger/state.h"
#include "ledger/usage_totals.h"
#include "policy/words.h"

/* write_record() and read_record() follow this order. */
#define JOB_COLUMNS \
    "id, name, team, user, command, models, gpu_milli, class, priority, time_limit_ms, attached," \
    "retry, state, submitted_at, queued_at, started_at, deadline, ended_at, tier, fake_gpus," \
    "cancelled, restarts, exit_status, reason, message, handle, namespace, unmanaged," \
    "gpu_memory_mib, cpu_milli, memory_mib," \
    "grace_ms, exclusive, core, least_replicas, most_replicas, first_replica," \
    "notices, lost_ms, idle_stage, was_demoted, interactive, reservation, on_unowned, warned_at"

/* Takes `db` over. */
static Ledger *load(Db *db, GError **error)
{
    JobId last_id = db_number(db, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'");
    bool paused = db_number(db, "SELECT value FROM settings WHERE name = 'paused'");
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.db = db, .last_id = last_id, .paused = paused};
    audit_state_load(&ledger->audit, ledger->db);
    usage_totals_load(ledger);
    return db_check(ledger->db, error) ? g_steal_pointer(&ledger) : NULL;
}

Ledger *ledger_open(const char *path, GError **error)
{
    g_autoptr(Db) db = schema_ensure_file(path, error) ? db_open(path, error) : NULL;
    return db && schema_upgrade(db, error) ? load(g_steal_pointer(&db), error) : NULL;
}

Ledger *ledger_open_to_read(const char *path, GError **error)
{
    g_autoptr(Db) db = db_open_to_read(path, error);
    if (!db)
        return NULL;
    db_script(db, "BEGIN");
    return schema_check(db, error) ? load(g_steal_pointer(&db), error) : NULL;
}

void ledger_abandon_turn(Ledger *ledger)
{
    if (ledger->writing)
        db_run(ledger->db, "ROLLBACK", NULL);
    ledger->writing = false;
    audit_state_clear(&ledger->audit);
    audit_state_load(&ledger->audit, ledger->db);
}

void ledger_note_alive(Ledger *ledger, Millis now)
{
    if (ledger->writing)
        ledger_change(ledger, "REPLACE INTO settings (name, value) VALUES ('alive_at', ?)",
                      DB_VALUES(db_int(now)));
}

Millis ledger_last_alive(Ledger *ledger)
{
    return db_number(ledger->db, "SELECT value FROM settings WHERE name = 'alive_at'");
}

void ledger_close(Ledger *ledger)
{
    if (!ledger)
        return;
    db_close(ledger->db);
    audit_state_clear(&ledger->audit);
    g_free(ledger);
}

void ledger_change(Ledger *ledger, const char *sql, const DbValue *values)
{
    if (!ledger->writing)
        db_run(ledger->db, "BEGIN IMMEDIATE", NULL);
    ledger->writing = true;
    db_run(ledger->db, sql, values);
}

bool ledger_commit(Ledger *ledger, GError **error)
{
    if (ledger->writing)
        db_run(ledger->db, "COMMIT", NULL);
    ledger->writing = false;
    if (!db_check(ledger->db, error))
        return false;
    audit_state_committed(&ledger->audit);
    return true;
}

static void write_record(Ledger *ledger, const Record *job)
{
    ledger_change(
        ledger,
        "REPLACE INTO jobs (" JOB_COLUMNS ") VALUES "
        "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
        " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        DB_VALUES(db_int(job->id), db_text(job->name), db_text(job->team), db_text(job->user),
                  db_text(job->command), db_text(job->models), db_int(job->gpu_milli),
                  db_text(words_class(job->class)), db_int(job->priority),
                  db_int_or_null(job->time_limit, NEVER), db_int(job->attached), db_int(job->retry),
                  db_text(record_state_name(job->state)), db_int(job->submitted_at),
                  db_int(job->queued_at), db_int_or_null(job->started_at, NEVER),
                  db_int_or_null(job->deadline, NEVER), db_int_or_null(job->ended_at, NEVER),
                  db_text(words_tier(job->tier)), db_int(job->fake_gpus), db_int(job->cancelled),
                  db_int(job->restarts), db_int_or_null(job->exit_status, NO_EXIT_STATUS),
                  db_text(job->reason), db_text(job->message), db_text(job->handle),
                  db_text(job->namespace), db_int(job->unmanaged), db_int(job->gpu_memory_mib),
                  db_int(job->cpu_milli), db_int(job->memory_mib), db_int(job->grace),
                  db_int(job->exclusive), db_int_or_null(job->core, NO_ID),
                  db_int(job->range.least), db_int(job->range.most), db_int(job->range.first),
                  db_int(job->notices), db_int(job->lost_ms), db_int(job->idleness.stage),
                  db_int(job->idleness.was_demoted), db_int(job->interactive),
                  db_int(job->reservation), db_int(job->on_unowned), db_int(job->warned_at)));
}

static void write_replica(Ledger *ledger, JobId job, guint number, const RecordReplica *replica)
{
    for (guint i = 0; i < MAX(replica->gpus->len, 1); i++) {
        RecordGpu gpu = {.index = NO_ID};
        if (i < replica->gpus->len)
            gpu = g_array_index(replica->gpus, RecordGpu, i);
        ledger_change(ledger,
                      "INSERT INTO placements (job, replica, node, gpu_index, gpu_uuid, gpu_model) "
                      "VALUES (?, ?, ?, ?, ?, ?)",
                      DB_VALUES(db_int(job), db_int(number), db_text(replica->node),
                                db_int_or_null(gpu.index, NO_ID), db_text(gpu.uuid),
                                db_text(gpu.model)));
    }
}

void ledger_save(Ledger *ledger, const Record *record)
{
    write_record(ledger, record);
    ledger_batch_save(ledger, record);
    demands_note(ledger, record);
    ledger_change(ledger, "DELETE FROM placements WHERE job = ?", DB_VALUES(db_int(record->id)));
    for (guint i = 0; i < record->replicas->len; i++)
        write_replica(ledger, record->id, i, &g_array_index(record->replicas, RecordReplica, i));
    if (record_has_ended(record) || record->cancelled)
        ledger_change(ledger, "DELETE FROM launches WHERE job = ?", DB_VALUES(db_int(record->id)));
}

void ledger_add(Ledger *ledger, Record *record, const char *launch)
{
    record->id = ++ledger->last_id;
    ledger_save(ledger, record);
    ledger_batch_add_dependencies(ledger, record);
    if (launch)
        ledger_change(ledger, "INSERT INTO launches (job, launch) VALUES (?, ?)",
                      DB_VALUES(db_int(record->id), db_text(launch)));
}

void ledger_add_event(Ledger *ledger, JobId job, const Event *event)
{
    ledger_change(
        ledger,
        "INSERT INTO events (job, at, kind, reason, for_job, message) VALUES (?, ?, ?, ?, ?, ?)",
        DB_VALUES(db_int(job), db_int(event->at), db_text(event->kind), db_text(event->reason),
                  db_int_or_null(event->for_job, NO_ID), db_text(event->message)));
}

void ledger_set_paused(Ledger *ledger, bool paused)
{
    ledger->paused = paused;
    ledger_change(ledger, "REPLACE INTO settings (name, value) VALUES ('paused', ?)",
                  DB_VALUES(db_int(paused)));
}

JobId ledger_last_id(const Ledger *ledger)
{
    return ledger->last_id;
}

bool ledger_is_paused(const Ledger *ledger)
{
    return ledger->paused;
}

static void read_replicas(Db *db, Record *record)
{
    DbRows rows = db_query(db,
                           "SELECT replica, node, gpu_index, gpu_uuid, gpu_model FROM placements "
                           "WHERE job = ? ORDER BY replica, gpu_index",
                           DB_VALUES(db_int(record->id)));
    for (int64_t previous = NO_ID; db_step(&rows);) {
        int64_t replica = db_take_int(&rows);
        const char *node = db_take_text(&rows);
        int index = (int)db_take_int_or(&rows, NO_ID);
        const char *uuid = db_take_text(&rows);
        const char *model = db_take_text(&rows);
        if (replica != previous)
            record_add_replica(record, node);
        if (index != NO_ID)
            record_add_gpu(record, index, uuid, model);
        previous = replica;
    }
}

static Record *read_record(DbRows *row)
{
    Record *job = record_create();
    job->id = db_take_int(row);
    job->name = g_strdup(db_take_text(row));
    job->team = g_strdup(db_take_text(row));
    job->user = g_strdup(db_take_text(row));
    job->command = g_strdup(db_take_text(row));
    job->models = g_strdup(db_take_text(row));
    job->gpu_milli = db_take_int(row);
    bool known_class = words_parse_class(db_take_text(row), &job->class, NULL);
    job->priority = (int32_t)db_take_int(row);
    job->time_limit = db_take_int_or(row, NEVER);
    job->attached = db_take_int(row);
    job->retry = db_take_int(row);
    bool known_state = record_parse_state(db_take_text(row), &job->state);
    job->submitted_at = db_take_int(row);
    job->queued_at = db_take_int(row);
    job->started_at = db_take_int_or(row, NEVER);
    job->deadline = db_take_int_or(row, NEVER);
    job->ended_at = db_take_int_or(row, NEVER);
    known_state &= record_has_ended(job) == (job->ended_at < NEVER);
    bool guaranteed = g_str_equal(db_take_text(row), words_tier(TIER_GUARANTEED));
    job->tier = guaranteed ? TIER_GUARANTEED : TIER_BORROWED;
    job->fake_gpus = db_take_int(row);
    job->cancelled = db_take_int(row);
    job->restarts = (int)db_take_int(row);
    job->exit_status = (int)db_take_int_or(row, NO_EXIT_STATUS);
    job->reason = g_strdup(db_take_text(row));
    job->message = g_strdup(db_take_text(row));
    job->handle = g_strdup(db_take_text(row));
    job->namespace = g_strdup(db_take_text(row));
    job->unmanaged = db_take_int(row);
    job->gpu_memory_mib = db_take_int(row);
    job->cpu_milli = db_take_int(row);
    job->memory_mib = db_take_int(row);
    job->grace = db_take_int(row);
    job->exclusive = db_take_int(row);
    job->core = db_take_int_or(row, NO_ID);
    job->range.least = (int32_t)db_take_int(row);
    job->range.most = (int32_t)db_take_int(row);
    job->range.first = (int32_t)db_take_int(row);
    job->notices = (int32_t)db_take_int(row);
    job->lost_ms = db_take_int(row);
    int64_t idle_stage = db_take_int(row);
    known_state &= idle_stage >= IDLE_UNNOTICED && idle_stage <= IDLE_DEMOTED;
    job->idleness.stage = (IdleStage)idle_stage;
    job->idleness.was_demoted = db_take_int(row);
    job->interactive = db_take_int(row);
    job->reservation = db_take_int(row);
    job->on_unowned = db_take_int(row);
    job->warned_at = db_take_int(row);
    if (job->state == STATE_WAITING)
        record_forget_idleness(job);
    if (!known_class || !known_state)
        db_fail(row->db, "a job has an impossible class or state; restore the file from a backup");
    read_replicas(row->db, job);
    ledger_batch_load(row->db, job);
    return job;
}

GPtrArray *ledger_jobs(Ledger *ledger, bool ended_too, JobId after, int64_t most, GError **error)
{
    const char *sql = ended_too ? "SELECT " JOB_COLUMNS " FROM jobs WHERE id > ? "
                                  "ORDER BY id LIMIT ?"
                                : "SELECT " JOB_COLUMNS " FROM jobs WHERE id > ? "
                                  "AND ended_at IS NULL ORDER BY id LIMIT ?";
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    DbRows rows = db_query(ledger->db, sql, DB_VALUES(db_int(after), db_int(most)));
    while (db_step(&rows))
        g_ptr_array_add(records, read_record(&rows));
    return db_check(ledger->db, error) ? g_steal_pointer(&records) : NULL;
}

Record *ledger_job(Ledger *ledger, JobId id, GError **error)
{
    g_autoptr(GPtrArray) found = ledger_jobs(ledger, true, id - 1, 1, error);
    if (!found)
        return NULL;
    if (found->len && ((Record *)found->pdata[0])->id == id)
        return g_ptr_array_steal_index(found, 0);
    error_set(error, ERROR_NOT_FOUND, "there is no job %" PRId64 "; 'gpuaas jobs --all' lists them",
              id);
    return NULL;
}

char *ledger_launch(Ledger *ledger, JobId id, GError **error)
{
    g_autofree char *launch = NULL;
    DbRows rows =
        db_query(ledger->db, "SELECT launch FROM launches WHERE job = ?", DB_VALUES(db_int(id)));
    while (db_step(&rows))
        launch = g_strdup(db_take_text(&rows));
    if (!db_check(ledger->db, error))
        return NULL;
    if (!launch)
        error_set(error, ERROR_NOT_FOUND, "the ledger no longer holds the job's command");
    return g_steal_pointer(&launch);
}

bool ledger_each_event(Ledger *ledger, JobId job, EventVisitor visit, void *context, GError **error)
{
    DbRows rows =
        db_query(ledger->db,
                 "SELECT at, kind, reason, for_job, message FROM events WHERE job = ? ORDER BY id",
                 DB_VALUES(db_int(job)));
    while (db_step(&rows)) {
        Event event;
        event.at = db_take_int(&rows);
        event.kind = db_take_text(&rows);
        event.reason = db_take_text(&rows);
        event.for_job = db_take_int_or(&rows, NO_ID);
        event.message = db_take_text(&rows);
        visit(context, &event);
    }
    return db_check(ledger->db, error);
}
