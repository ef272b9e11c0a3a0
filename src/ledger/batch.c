#include "ledger/batch.h"

#include "ledger/state.h"

void ledger_batch_save(Ledger *ledger, const Record *record)
{
    const BatchState *batch = &record->batch;
    /* Of all this, pods have only checkpoints. */
    if (record->namespace && !batch->saved_at)
        return;
    ledger_change(ledger,
                  "REPLACE INTO batch (job, regardless, blocked, held_by, sweep, rerun_of,"
                  "notice_signal, saved_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  DB_VALUES(db_int(record->id), db_int(batch->regardless),
                            db_int(batch->is_blocked), db_text(batch->held_by),
                            db_int_or_null(batch->sweep, NO_ID),
                            db_int_or_null(batch->rerun_of, NO_ID), db_int(batch->notice_signal),
                            db_int(batch->saved_at)));
}

void ledger_batch_add_dependencies(Ledger *ledger, const Record *record)
{
    const GArray *after = record->batch.after;
    for (guint i = 0; after && i < after->len; i++)
        ledger_change(ledger, "INSERT INTO dependencies (job, after) VALUES (?, ?)",
                      DB_VALUES(db_int(record->id), db_int(g_array_index(after, JobId, i))));
}

static GArray *read_ids(DbRows rows)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(JobId));
    while (db_step(&rows)) {
        JobId id = db_take_int(&rows);
        g_array_append_val(ids, id);
    }
    return ids;
}

void ledger_batch_load(Db *db, Record *record)
{
    BatchState *batch = &record->batch;
    DbRows rows = db_query(db,
                           "SELECT regardless, blocked, held_by, sweep, rerun_of, notice_signal,"
                           "saved_at FROM batch WHERE job = ?",
                           DB_VALUES(db_int(record->id)));
    while (db_step(&rows)) {
        batch->regardless = db_take_int(&rows);
        batch->is_blocked = db_take_int(&rows);
        batch->held_by = g_strdup(db_take_text(&rows));
        batch->sweep = db_take_int_or(&rows, NO_ID);
        batch->rerun_of = db_take_int_or(&rows, NO_ID);
        batch->notice_signal = (int)db_take_int(&rows);
        batch->saved_at = db_take_int(&rows);
    }
    g_autoptr(GArray) after =
        read_ids(db_query(db, "SELECT after FROM dependencies WHERE job = ? ORDER BY after",
                          DB_VALUES(db_int(record->id))));
    if (after->len)
        batch->after = g_steal_pointer(&after);
}

GArray *ledger_list_sweep(Ledger *ledger, JobId sweep)
{
    return read_ids(db_query(ledger->db, "SELECT job FROM batch WHERE sweep = ? ORDER BY job",
                             DB_VALUES(db_int(sweep))));
}

void ledger_keep_request(Ledger *ledger, JobId job, const char *request)
{
    ledger_change(ledger, "INSERT INTO requests (job, request) VALUES (?, ?)",
                  DB_VALUES(db_int(job), db_text(request)));
}

char *ledger_find_request(Ledger *ledger, JobId job)
{
    char *request = NULL;
    DbRows rows =
        db_query(ledger->db, "SELECT request FROM requests WHERE job = ?", DB_VALUES(db_int(job)));
    while (db_step(&rows))
        request = g_strdup(db_take_text(&rows));
    return request;
}
