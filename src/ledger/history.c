#include "ledger/history.h"

#include "ledger/state.h"
#include "ledger/usage_totals.h"

static json_t *find(Ledger *ledger, HistoryKey key, Millis at, Millis *since)
{
    json_t *value = NULL;
    DbRows rows = db_query(ledger->db,
                           "SELECT since, value FROM history WHERE subject = ? AND name = ? "
                           "AND since <= ? ORDER BY since DESC LIMIT 1",
                           DB_VALUES(db_text(key.subject), db_text(key.name), db_int(at)));
    while (db_step(&rows)) {
        *since = db_take_int(&rows);
        value = json_loads(db_take_text(&rows), JSON_DECODE_ANY, NULL);
    }
    return value ? value : json_null();
}

static bool counts_gpus(const json_t *object, const char *key, int64_t per_gpu)
{
    const int64_t more_than_any_cluster = 100000000;
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count >= 0 && count < more_than_any_cluster * per_gpu;
}

/* Reports multiply these by time. */
static bool is_sound_ownership(json_t *models)
{
    bool is_sound = true;
    const char *model;
    json_t *owners;
    json_object_foreach(models, model, owners) {
        is_sound &= counts_gpus(owners, "unowned", 1);
        const char *team;
        json_t *holding;
        json_object_foreach(json_object_get(owners, "teams"), team, holding)
            is_sound &=
                counts_gpus(holding, "owned", 1) && counts_gpus(holding, "lends_milli", MILLI);
    }
    return is_sound;
}

json_t *history_at(Ledger *ledger, HistoryKey key, Millis at)
{
    Millis since = 0;
    g_autoptr(json_t) value = find(ledger, key, at, &since);
    if (!g_str_equal(key.subject, HISTORY_OWNERSHIP.subject) || is_sound_ownership(value))
        return g_steal_pointer(&value);
    db_fail(ledger->db, "its history is damaged; restore the file from a backup");
    return json_null();
}

bool history_note(Ledger *ledger, HistoryKey key, const json_t *value, Millis *at)
{
    Millis since = 0;
    g_autoptr(json_t) last = find(ledger, key, NEVER, &since);
    if (json_equal(last, value))
        return false;
    *at = MAX(*at, since + 1);
    usage_totals_drop_from(ledger, *at);
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    ledger_change(ledger, "INSERT INTO history (subject, name, since, value) VALUES (?, ?, ?, ?)",
                  DB_VALUES(db_text(key.subject), db_text(key.name), db_int(*at), db_text(text)));
    return true;
}

Millis history_next_change(Ledger *ledger, HistoryKey key, Millis after)
{
    Millis next = NEVER;
    DbRows rows = db_query(
        ledger->db, "SELECT min(since) FROM history WHERE subject = ? AND name = ? AND since > ?",
        DB_VALUES(db_text(key.subject), db_text(key.name), db_int(after)));
    while (db_step(&rows))
        next = db_take_int_or(&rows, NEVER);
    return next;
}

GPtrArray *history_names(Ledger *ledger, const char *subject)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    DbRows rows =
        db_query(ledger->db, "SELECT DISTINCT name FROM history WHERE subject = ? ORDER BY name",
                 DB_VALUES(db_text(subject)));
    while (db_step(&rows))
        g_ptr_array_add(names, g_strdup(db_take_text(&rows)));
    return names;
}
