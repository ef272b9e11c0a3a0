#include "ledger/arrangement.h"

#include "ledger/state.h"

Arrangement *arrangement_create(ArrangementKind kind)
{
    Arrangement *arrangement = g_new(Arrangement, 1);
    *arrangement = (Arrangement){.kind = kind, .until = NEVER, .gpu = NO_ID};
    return arrangement;
}

void arrangement_destroy(Arrangement *arrangement)
{
    if (!arrangement)
        return;
    g_free(arrangement->user);
    g_free(arrangement->team);
    g_free(arrangement->model);
    g_free(arrangement->node);
    g_free(arrangement);
}

const char *arrangement_kind_name(ArrangementKind kind)
{
    return kind == ARRANGEMENT_BOOKING ? "booking" : "drain";
}

void arrangement_save(Ledger *ledger, Arrangement *arrangement)
{
    ledger_change(ledger,
                  "INSERT INTO arrangements (kind, user, since, until, team, model, gpus, node, "
                  "gpu_index) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  DB_VALUES(db_text(arrangement_kind_name(arrangement->kind)),
                            db_text(arrangement->user), db_int(arrangement->from),
                            db_int_or_null(arrangement->until, NEVER), db_text(arrangement->team),
                            db_text(arrangement->model), db_int(arrangement->gpus),
                            db_text(arrangement->node), db_int_or_null(arrangement->gpu, NO_ID)));
    arrangement->id = db_number(ledger->db, "SELECT last_insert_rowid()");
}

void arrangement_withdraw(Ledger *ledger, int64_t id, Millis now)
{
    ledger_change(ledger, "UPDATE arrangements SET withdrawn_at = ? WHERE id = ?",
                  DB_VALUES(db_int(now), db_int(id)));
}

static Arrangement *read_row(DbRows *row)
{
    bool is_drain = g_str_equal(db_take_text(row), arrangement_kind_name(ARRANGEMENT_DRAIN));
    Arrangement *arrangement =
        arrangement_create(is_drain ? ARRANGEMENT_DRAIN : ARRANGEMENT_BOOKING);
    arrangement->id = db_take_int(row);
    arrangement->user = g_strdup(db_take_text(row));
    arrangement->from = db_take_int(row);
    arrangement->until = db_take_int_or(row, NEVER);
    arrangement->team = g_strdup(db_take_text(row));
    arrangement->model = g_strdup(db_take_text(row));
    arrangement->gpus = db_take_int(row);
    arrangement->node = g_strdup(db_take_text(row));
    arrangement->gpu = (int32_t)db_take_int_or(row, NO_ID);
    return arrangement;
}

static GPtrArray *read_rows(DbRows rows)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)arrangement_destroy);
    while (db_step(&rows))
        g_ptr_array_add(list, read_row(&rows));
    return list;
}

GPtrArray *arrangement_list(Ledger *ledger, Millis now)
{
    return read_rows(db_query(
        ledger->db,
        "SELECT kind, id, user, since, until, team, model, gpus, node, gpu_index FROM arrangements "
        "WHERE withdrawn_at IS NULL AND (until IS NULL OR until > ?) ORDER BY id",
        DB_VALUES(db_int(now))));
}

GPtrArray *arrangement_list_within(Ledger *ledger, Millis from, Millis until)
{
    return read_rows(db_query(
        ledger->db,
        "SELECT kind, id, user, since, min(ifnull(until, ?3), ifnull(withdrawn_at, ?3)) AS ended,"
        " team, model, gpus, node, gpu_index FROM arrangements "
        "WHERE since < ?2 AND ended > max(since, ?1) ORDER BY id",
        DB_VALUES(db_int(from), db_int(until), db_int(NEVER))));
}
