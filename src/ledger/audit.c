#include "ledger/audit.h"

#include <inttypes.h>
#include <string.h>

#include "ledger/state.h"

typedef struct {
    AuditListener call;
    void *context;
} Listener;

/* Its length comes first, so that no text can pass for two fields. */
static void hash_text(GChecksum *sum, const char *text)
{
    char length[24] = "-";
    if (text)
        g_snprintf(length, sizeof length, "%zu:", strlen(text));
    g_checksum_update(sum, (const guchar *)length, -1);
    g_checksum_update(sum, (const guchar *)(text ? text : ""), -1);
}

static void hash_number(GChecksum *sum, int64_t number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" PRId64, number);
    hash_text(sum, digits);
}

AuditHash audit_hash(const char *previous, const AuditRecord *record)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    hash_text(sum, previous);
    hash_number(sum, record->seq);
    hash_number(sum, record->at);
    hash_text(sum, record->kind);
    hash_text(sum, record->actor);
    hash_text(sum, record->team);
    hash_text(sum, record->user);
    hash_number(sum, record->job);
    hash_text(sum, record->reason);
    hash_number(sum, record->policy);
    hash_text(sum, record->message);
    hash_text(sum, record->details);
    AuditHash hash;
    g_strlcpy(hash.text, g_checksum_get_string(sum), sizeof hash.text);
    return hash;
}

AuditRecord audit_take_row(DbRows *row)
{
    AuditRecord record = {.seq = db_take_int(row)};
    record.at = db_take_int(row);
    record.kind = db_take_text(row);
    record.actor = db_take_text(row);
    record.team = db_take_text(row);
    record.user = db_take_text(row);
    record.job = db_take_int(row);
    record.reason = db_take_text(row);
    record.policy = db_take_int(row);
    record.message = db_take_text(row);
    record.details = db_take_text(row);
    record.hash = db_take_text(row);
    return record;
}

void audit_state_load(AuditState *state, Db *db)
{
    *state = (AuditState){.listeners = g_array_new(FALSE, FALSE, sizeof(Listener))};
    DbRows rows =
        db_query(db, "SELECT " AUDIT_COLUMNS " FROM audit ORDER BY seq DESC LIMIT 1", NULL);
    while (db_step(&rows)) {
        AuditRecord last = audit_take_row(&rows);
        state->head.seq = state->durable = last.seq;
        state->policy = last.policy;
        g_strlcpy(state->head.hash.text, last.hash, sizeof state->head.hash.text);
    }
}

void audit_state_clear(AuditState *state)
{
    g_array_unref(state->listeners);
}

void audit_state_committed(AuditState *state)
{
    if (state->durable == state->head.seq)
        return;
    state->durable = state->head.seq;
    for (guint i = 0; i < state->listeners->len; i++) {
        Listener listener = g_array_index(state->listeners, Listener, i);
        listener.call(listener.context);
    }
}

int64_t audit_append(Ledger *ledger, AuditRecord record, json_t *details)
{
    AuditLink *head = &ledger->audit.head;
    g_autofree char *text =
        details ? json_dumps(details, JSON_COMPACT | JSON_SORT_KEYS | JSON_OUTPUT_FLAGS) : NULL;
    json_decref(details);
    /* An export must show the very bytes that were hashed. */
    g_autofree char *message = g_utf8_make_valid(record.message, -1);
    record.message = message;
    record.details = text ? text : "{}";
    record.actor = record.actor ? record.actor : ledger->audit.actor;
    record.job = MAX(record.job, 0);
    record.policy = ledger->audit.policy;
    record.seq = ++head->seq;
    head->hash = audit_hash(head->hash.text, &record);
    ledger_change(
        ledger, "INSERT INTO audit (" AUDIT_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        DB_VALUES(db_int(record.seq), db_int(record.at), db_text(record.kind),
                  db_text(record.actor), db_text(record.team), db_text(record.user),
                  db_int(record.job), db_text(record.reason), db_int(record.policy),
                  db_text(record.message), db_text(record.details), db_text(head->hash.text)));
    return record.seq;
}

void audit_set_actor(Ledger *ledger, const char *actor)
{
    ledger->audit.actor = actor;
}

int64_t audit_next_policy_version(Ledger *ledger)
{
    return ++ledger->audit.policy;
}

int64_t audit_policy_version(const Ledger *ledger)
{
    return ledger->audit.policy;
}

int64_t audit_last(const Ledger *ledger)
{
    return ledger->audit.durable;
}

int64_t audit_first(Ledger *ledger)
{
    return db_number(ledger->db, "SELECT min(seq) FROM audit");
}

bool audit_read(Ledger *ledger, int64_t after, int64_t most, AuditVisitor visit, void *context,
                GError **error)
{
    DbRows rows = db_query(ledger->db,
                           "SELECT " AUDIT_COLUMNS
                           " FROM audit WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
                           DB_VALUES(db_int(after), db_int(audit_last(ledger)), db_int(most)));
    while (db_step(&rows)) {
        AuditRecord record = audit_take_row(&rows);
        visit(context, &record);
    }
    return db_check(ledger->db, error);
}

void audit_listen(Ledger *ledger, AuditListener listener, void *context)
{
    Listener added = {listener, context};
    g_array_append_val(ledger->audit.listeners, added);
}

void audit_stop_listening(Ledger *ledger, AuditListener listener, void *context)
{
    GArray *listeners = ledger->audit.listeners;
    for (guint i = listeners->len; i-- > 0;) {
        const Listener *found = &g_array_index(listeners, Listener, i);
        if (found->call == listener && found->context == context)
            g_array_remove_index(listeners, i);
    }
}

json_t *audit_record_json(const AuditRecord *record)
{
    return json_pack(
        "{sI so so so so so so so sI so so? so}", "seq", (json_int_t)record->seq, "time",
        json_milli(record->at), "kind", json_text(record->kind), "actor", json_text(record->actor),
        "team", json_text(record->team), "user", json_text(record->user), "job",
        record->job ? json_integer(record->job) : json_null(), "reason", json_text(record->reason),
        "policy_version", (json_int_t)record->policy, "message", json_text(record->message),
        "details", json_loads(record->details, 0, NULL), "hash", json_text(record->hash));
}
