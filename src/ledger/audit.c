#include "ledger/audit.h"

#include <string.h>

#include "ledger/state.h"

enum {
    USUAL_RECORD_BYTES = 1000
};

typedef struct {
    AuditListener call;
    void *context;
} Listener;

/* Every record takes 16 of these, for which printf is slow. */
static void append_digits(GString *text, int64_t number)
{
    char digits[24];
    char *first = digits + sizeof digits;
    for (int64_t rest = number; rest || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + ABS(rest % 10));
    if (number < 0)
        *--first = '-';
    g_string_append_len(text, first, digits + sizeof digits - first);
}

/* Its length comes first, so that no text can pass for two fields. */
static void add_text(GString *fields, const char *text)
{
    if (!text) {
        g_string_append_c(fields, '-');
        return;
    }
    append_digits(fields, (int64_t)strlen(text));
    g_string_append(g_string_append_c(fields, ':'), text);
}

static void add_number(GString *fields, int64_t number)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    append_digits(digits, number);
    add_text(fields, digits->str);
}

AuditHash audit_hash(const char *previous, const AuditRecord *record)
{
    g_autoptr(GString) fields = g_string_sized_new(USUAL_RECORD_BYTES);
    add_text(fields, previous);
    add_number(fields, record->seq);
    add_number(fields, record->at);
    add_text(fields, record->kind);
    add_text(fields, record->actor);
    add_text(fields, record->team);
    add_text(fields, record->user);
    add_number(fields, record->job);
    add_text(fields, record->reason);
    add_number(fields, record->policy);
    add_text(fields, record->message);
    add_text(fields, record->details);
    g_autofree char *sum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, fields->str, (gssize)fields->len);
    AuditHash hash;
    g_strlcpy(hash.text, sum, sizeof hash.text);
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
